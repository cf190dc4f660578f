"""`ask`: ranks notes, conversations and commits together. Start at `ask.ask`."""
