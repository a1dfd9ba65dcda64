"""An immutable sequence whose versions share one log, so that a checkpoint costs what changed and no more."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeVar, overload

from pydantic_core import SchemaSerializer, core_schema

T = TypeVar("T")


class Journal(Sequence[T]):
    """Behaves as a tuple. A new version takes constant time, and the items are laid out only when they are read."""

    __slots__ = ("_items", "_length", "_log", "_version")
    __pydantic_serializer__ = SchemaSerializer(
        core_schema.any_schema(serialization=core_schema.plain_serializer_function_ser_schema(list))
    )

    def __init__(self, log: list[tuple[int, T]], length: int) -> None:
        self._log = log
        self._version = len(log)
        self._length = length
        self._items: tuple[T, ...] | None = None

    @staticmethod
    def of(items: Iterable[T]) -> "Journal[T]":
        log = list(enumerate(items))
        return Journal(log, len(log))

    def with_item(self, index: int, item: T) -> "Journal[T]":
        """A version with the item at `index`, which may be one past the end."""
        log = self._log if len(self._log) == self._version else self._log[: self._version]
        log.append((index, item))
        return Journal(log, max(self._length, index + 1))

    def changes_since(self, older: Sequence[T]) -> dict[int, T] | None:
        """What was set after `older`, or None if that is not an earlier version of this."""
        if isinstance(older, Journal) and older._log is self._log and older._version <= self._version:
            return dict(self._log[older._version : self._version])
        return None

    def _laid_out(self) -> tuple[T, ...]:
        if self._items is None:
            self._items = tuple(dict(self._log[: self._version]).values())
        return self._items

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[T]:
        return iter(self._laid_out())

    @overload
    def __getitem__(self, index: int) -> T: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[T]: ...
    def __getitem__(self, index: int | slice) -> T | Sequence[T]:
        return self._laid_out()[index]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Journal | tuple) and self._laid_out() == tuple(other)

    def __repr__(self) -> str:
        return repr(self._laid_out())

    def __reduce__(self) -> tuple[Any, ...]:
        return tuple, (self._laid_out(),)
