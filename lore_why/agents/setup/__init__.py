"""Installs lore into each agent, takes it out again, and checks the result."""
