"""Features: what a driver must be able to do to play a Plan. They are read off the Plan's own types.

Each kind of a tagged union is a feature, such as `op:sleep`, and so is each field that is marked with `feature`. A
driver is therefore never sent anything that it did not declare.
"""

from collections.abc import Iterator
from functools import cache
from typing import Any, ClassVar, NamedTuple, get_args

import msgspec
from msgspec import NODEFAULT, Meta, Struct


class Record(Struct):
    """A part of a Plan. The kinds of one tagged union share a `family`, which begins the names of their features."""

    family: ClassVar[str | None] = None


def feature(name: str) -> Meta:
    """Marks a field that needs a feature unless it has its default. A `{}` in the name stands for the field's value."""
    return Meta(extra={"feature": name})


def channel_feature(channel: str) -> str:
    """The feature by which a driver says that it records the channel."""
    return f"channel:{channel}"


class Marked(NamedTuple):
    """A field that is marked with a feature. `choices` are its values, if its type lists them."""

    field: str
    feature: str
    default: object
    choices: tuple[str, ...]


@cache
def marked_fields(kind: type[Record]) -> tuple[Marked, ...]:
    marked = []
    for field in msgspec.structs.fields(kind):
        for mark in getattr(field.type, "__metadata__", ()):
            if name := (mark.extra or {}).get("feature"):
                default = field.default if field.default_factory is NODEFAULT else field.default_factory()
                marked.append(Marked(field.name, name, default, get_args(field.type.__origin__)))
    return tuple(marked)


def own_feature(kind: type[Record]) -> str | None:
    """The feature that every record of this kind needs."""
    return kind.family and f"{kind.family}:{kind.__struct_config__.tag}"


def features_in(record: Record) -> set[str]:
    """What the record and all that it holds need."""
    needed: set[str] = set()
    for each in records_in(record):
        if own := own_feature(type(each)):
            needed.add(own)
        for mark in marked_fields(type(each)):
            if (value := getattr(each, mark.field)) != mark.default:
                needed.add(mark.feature.format(value))
    return needed


def records_in(record: Record) -> Iterator[Record]:
    """The record, and every record in it."""
    pending: list[Any] = [record]
    while pending:
        value = pending.pop()
        if isinstance(value, Record):
            yield value
            pending += msgspec.structs.astuple(value)
        elif type(value) is list:
            pending += value
        elif type(value) is dict:
            pending += value.values()


@cache
def kinds_in(kind: type[Record]) -> tuple[type[Record], ...]:
    """The kind, and every kind of record that it can hold, in the order of their first mention."""
    found: dict[type[Record], None] = {}

    def visit(annotation: Any) -> None:
        if not (isinstance(annotation, type) and issubclass(annotation, Record)):
            for argument in get_args(annotation):
                visit(argument)
        elif annotation not in found:
            found[annotation] = None
            for field in msgspec.structs.fields(annotation):
                visit(field.type)

    visit(kind)
    return tuple(found)
