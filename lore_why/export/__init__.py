"""Attributions in the formats of other tools."""
