"""One stretch of a long list."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

T = TypeVar("T")


@dataclass(slots=True)
class Page(Generic[T]):
    items: list[T]
    total: int
    next_offset: int | None


def page_of(items: Sequence[T], offset: int, limit: int) -> Page[T]:
    return Page(list(items[offset : offset + limit]), len(items), after(offset + limit, len(items)))


def after(end: int, total: int) -> int | None:
    return end if end < total else None
