"""Everything private that lore keeps for a repository, saved to one file and merged back."""
