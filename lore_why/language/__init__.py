"""Words, sentences, stated rules and commit trailers: all that lore knows about prose."""
