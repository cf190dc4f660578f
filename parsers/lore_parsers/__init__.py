"""Reads the transcripts of coding agents into one stream of typed events."""
