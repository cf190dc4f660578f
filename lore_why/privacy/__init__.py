"""What is removed from a transcript before any of it is stored."""
