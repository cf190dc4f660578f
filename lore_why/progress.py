"""How a scan tells its caller where it is."""

from collections.abc import Callable

# Called with the stage's name, the work done and the work in all.
Progress = Callable[[str, int, int], None]


def silent(stage: str, done: int, total: int) -> None:
    pass
