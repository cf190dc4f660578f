"""The `embeddings` extra. Only `setup` can be imported without it."""
