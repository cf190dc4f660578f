"""Readers for the patch and shell syntax that agents write. Nothing here runs what it reads."""
