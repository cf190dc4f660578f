"""The formats of other tools that record who wrote a line."""
