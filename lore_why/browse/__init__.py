"""Paged queries for looking around: the story, files, diffs, the graph and the map."""
