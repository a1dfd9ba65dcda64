"""What one rendering of a template may spend, so that a runaway loop is an error and not a hang."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TypeVar

from jinja2.exceptions import SecurityError

T = TypeVar("T")

_MOST_STEPS = 1_000_000
_MOST_SIZE = 100_000_000


@dataclass(slots=True)
class _Spent:
    steps: int = 0
    size: int = 0


_SPENT: ContextVar[_Spent | None] = ContextVar("armature.template_spent", default=None)


@contextmanager
def fresh_allowance() -> Iterator[None]:
    """Count what the block spends, from nothing."""
    token = _SPENT.set(_Spent())
    try:
        yield
    finally:
        _SPENT.reset(token)


def spend(*, steps: int = 0, size: int = 0) -> None:
    """A step is a turn of a loop or a call. Size is in characters or items."""
    if (spent := _SPENT.get()) is None:
        return
    spent.steps += steps
    spent.size += size
    if spent.steps > _MOST_STEPS:
        raise SecurityError(f"the template takes more than {_MOST_STEPS:,} turns of loops and calls")
    if spent.size > _MOST_SIZE:
        raise SecurityError(f"the template builds more than {_MOST_SIZE:,} characters and items")


def counted(items: Iterable[T]) -> Iterator[T]:
    """The items of a loop, each at the cost of a step."""
    for item in items:
        spend(steps=1)
        yield item


def weighed(value: T) -> T:
    """A value that the template has built, at the cost of its length."""
    if isinstance(value, str | bytes | list | tuple):
        spend(size=len(value))
    return value
