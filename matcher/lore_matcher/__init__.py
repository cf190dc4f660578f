"""Edits and commits in, line attributions out. Pure: no files, no git, no clock."""
