"""Facts documents that the tools make: put together from paths, and written out exactly."""

import json
from collections.abc import Iterable, Mapping
from decimal import Decimal
from functools import partial
from textwrap import indent
from typing import Any, Final, TypeAlias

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


def to_json(data: Any, *, ascii_only: bool = True, compact: bool = False, levels: int = 0) -> str:
    """Plain data as JSON text. Neither `json` nor msgspec writes both a `Decimal` and a lone surrogate.

    The members of the outer `levels` each get a line.
    """
    if not isinstance(data, list | tuple | Mapping):
        return str(data) if isinstance(data, Decimal) else json.dumps(data, ensure_ascii=ascii_only)
    write = partial(to_json, ascii_only=ascii_only, compact=compact, levels=levels - 1)
    gap = "" if compact else " "
    if isinstance(data, Mapping):
        opening, closing, members = "{", "}", [f"{write(name)}:{gap}{write(member)}" for name, member in data.items()]
    else:
        opening, closing, members = "[", "]", [write(item) for item in data]
    if levels > 0 and members:
        return "\n".join([opening, indent(",\n".join(members), " "), closing])
    return opening + f",{gap}".join(members) + closing
