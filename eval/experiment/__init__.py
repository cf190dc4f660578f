"""Does lore keep an agent from breaking a recorded constraint? See docs/experiment.md."""
