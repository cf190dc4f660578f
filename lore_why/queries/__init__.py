"""Questions to the index and to git: plain functions that return typed values."""
