"""Facts documents that the tools put together from a value for each path."""

from collections.abc import Iterable
from typing import Final, TypeAlias

from conformkit.jps import pointers
from conformkit.jps.values import Value

Names: TypeAlias = tuple[str, ...]
"""The unescaped tokens of a pointer."""

CONTAINER: Final = object()
"""Stands for an object or array that holds only what is placed below it."""


class _Branch(dict[str, Value]):
    """A container that `assemble` made, unlike one that it was given as a value."""


def names_of(path: str) -> Names:
    return tuple(name for name, _ in pointers.parse(path))


def assemble(placed: Iterable[tuple[Names, Value]]) -> Value:
    """The document with each value at its path. Members named 0, 1, 2 and so on make an array."""
    top = _Branch({"": _Branch()})
    for names, value in placed:
        *parents, last = "", *names
        branch = top
        for name in parents:
            branch = branch.setdefault(name, _Branch())
        branch[last] = _Branch() if value is CONTAINER else value
    return _finished(top[""])


def _finished(value: Value) -> Value:
    if type(value) is not _Branch:
        return value
    if "0" in value and all(str(index) in value for index in range(len(value))):
        return [_finished(value[str(index)]) for index in range(len(value))]
    return {name: _finished(member) for name, member in value.items()}
