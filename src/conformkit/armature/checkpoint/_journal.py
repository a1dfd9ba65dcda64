"""An immutable sequence whose versions share one log, so that a checkpoint costs what changed and no more."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar, overload

from conformkit.armature.checkpoint.records import CheckpointRecord, FanOutInstanceProgress

T = TypeVar("T")
Save = TypeVar("Save", bound=Callable[..., object])

_SAVES_THAT_TAKE_JOURNALS: set[object] = set()


class Journal(Sequence[T]):
    """Behaves as a tuple. A new version takes constant time, and the items are laid out only when they are read."""

    __slots__ = ("_items", "_length", "_log", "_version")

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


def takes_journals(save: Save) -> Save:
    """Mark the `save` of a built-in checkpointer. Any other, an override or a wrapper too, is given real tuples."""
    _SAVES_THAT_TAKE_JOURNALS.add(save)
    return save


def as_taken_by(save: object, record: CheckpointRecord) -> CheckpointRecord:
    """The record in the form that this bound method takes."""
    return record if getattr(save, "__func__", None) in _SAVES_THAT_TAKE_JOURNALS else with_tuples(record)


def with_tuples(record: CheckpointRecord) -> CheckpointRecord:
    """The record, with a tuple in place of each journal."""
    fan_outs = tuple(
        replace(each, instances=tuple(map(_instance_with_tuples, each.instances))) for each in record.fan_out_progress
    )
    return replace(record, completed_positions=tuple(record.completed_positions), fan_out_progress=fan_outs)


def _instance_with_tuples(instance: FanOutInstanceProgress) -> FanOutInstanceProgress:
    positions = instance.completed_inner_positions
    return instance if type(positions) is tuple else replace(instance, completed_inner_positions=tuple(positions))
