"""What lore gives to coding agents."""
