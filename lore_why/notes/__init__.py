"""Project memory: notes, and the code that they are anchored to."""
