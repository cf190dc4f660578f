"""Lore Protocol trailers: reading, writing and checking them in commit messages."""
