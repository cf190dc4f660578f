"""One stretch of a long list."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

T = TypeVar("T")


@dataclass(slots=True)
class Paged(Generic[T]):
    items: list[T]
    total: int
    next_offset: int | None


def page_of(items: Sequence[T], offset: int, limit: int) -> Paged[T]:
    end = offset + limit
    return Paged(list(items[offset:end]), len(items), after(end, len(items)))


def after(end: int, total: int) -> int | None:
    return end if end < total else None
