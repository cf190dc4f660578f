"""Every call of git, all reading of its output and its own files, and so all of its quirks.

`Repository` finds a repository and runs git; its `run`, `text`, `start` and `anticipating` are
for this package alone. The other modules are by subject. `remotes` and `writing` go through
GitPython, which hooks, `why`, `ask` and `scan` never load.
"""
