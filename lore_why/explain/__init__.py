"""Picks from a conversation the few passages that say why an edit was made."""
