"""Fills the notes' tables from files and commits. Imported only when something has changed."""
