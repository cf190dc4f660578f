"""`lore report`: who wrote HEAD, what became of each model's work, and what it took."""
