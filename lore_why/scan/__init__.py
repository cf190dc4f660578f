"""Brings the archive and the index up to date with transcripts and commits."""
