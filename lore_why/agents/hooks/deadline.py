"""Gives up waiting for work that takes too long. `threading` is too slow to import."""

from __future__ import annotations

import _thread

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeVar

    T = TypeVar("T")


def within(seconds: float, work: Callable[[], T]) -> T:
    """The result of `work`, or TimeoutError. Late work runs on until the process ends."""
    results: list[T] = []
    errors: list[BaseException] = []
    done = _thread.allocate_lock()

    def attempt() -> None:
        try:
            results.append(work())
        except BaseException as error:
            errors.append(error)
        done.release()

    done.acquire()
    _thread.start_new_thread(attempt, ())
    if not done.acquire(timeout=seconds):
        raise TimeoutError(f"gave up after {seconds:g} seconds")
    if errors:
        raise errors[0]
    return results[0]
