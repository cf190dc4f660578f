"""Sharing through git, backups, and the CI job."""
