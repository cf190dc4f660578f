"""The ways to reach a model. None gives it a tool, or leaves a transcript for a scan to find."""
