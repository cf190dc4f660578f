"""Sharing through git, and the CI job."""
