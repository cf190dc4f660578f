"""The `embeddings` extra. Only `setup` and `vectors` can be imported without it."""
