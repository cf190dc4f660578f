"""The work of `why`, `ask` and `scan`, which must not import typer.

Each module has the function that its typer command calls, and `bare`, which gives `__main__` the
same function for a command line of plain words, or None if typer has to judge them.
"""
