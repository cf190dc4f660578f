"""Puts lore's entries into agents' config files and takes them out, leaving all else as it was."""
