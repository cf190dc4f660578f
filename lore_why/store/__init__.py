"""What lore keeps: the archive, which is irreplaceable, and the index derived from it."""
