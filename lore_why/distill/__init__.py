"""Turns conversations into private notes, each tied to the message that supports it."""
