"""Combinators that check the shape of a value. A sound value costs no path and no message."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from operator import itemgetter
from typing import TypeAlias

from msgspec import Struct

from conformkit.jps.diagnostics import MOST_FAULTS, Fault, suggestion
from conformkit.jps.values import Value, describe, hashable

Shape: TypeAlias = Callable[[Value], Sequence[Fault]]
"""Gives the faults of a value, each with its path from that value."""

_id_of = itemgetter("id")


def fault(code: str, message: str) -> Fault:
    """A structural fault of the value at hand. `code` is given without its common prefix."""
    return Fault(f"JPS-STRUCTURE-{code}", message)


def _mismatch(code: str, wanted: str, value: Value) -> Sequence[Fault]:
    return (fault(code, f"expected {wanted}, found {describe(value)}"),)


def _under(step: str | int, faults: Sequence[Fault]) -> list[Fault]:
    return [each.under(step) for each in faults]


def anything(value: Value) -> Sequence[Fault]:
    """The shape that every value has."""
    return ()


def boolean(value: Value) -> Sequence[Fault]:
    return () if type(value) is bool else _mismatch("TYPE", "true or false", value)


class Text(Struct, frozen=True):
    """Any string but the empty one, which is refused with `code`."""

    code: str

    def __call__(self, value: Value) -> Sequence[Fault]:
        if type(value) is not str:
            return _mismatch("TYPE", "a string", value)
        return () if value else (fault(self.code, "the string must not be empty"),)


text = Text("MINLENGTH")


class String(Struct, frozen=True):
    """A string for which `holds` is true. `type_code` replaces `code` for a value that is no string."""

    code: str
    wanted: str
    holds: Callable[[str], object]
    type_code: str | None = None

    def __call__(self, value: Value) -> Sequence[Fault]:
        if type(value) is not str:
            return _mismatch(self.type_code or self.code, self.wanted, value)
        return () if self.holds(value) else _mismatch(self.code, self.wanted, value)


def _string_test(shape: Shape) -> Callable[[str], object]:
    """A test that only strings of this shape pass. Most are built-in functions, so a record can skip the shape."""
    if isinstance(shape, String):
        return shape.holds
    return len if isinstance(shape, Text) or shape is anything else frozenset[str]().__contains__


def one_of(*names: str, code: str = "ENUM") -> Shape:
    """A string from a closed list, which the message spells out."""
    quoted = ", ".join(map(describe, names))
    return String(code, f"one of {quoted}" if len(names) > 1 else quoted, frozenset(names).__contains__)


def array(
    item: Shape,
    *,
    least: int = 0,
    most: int = sys.maxsize,
    unique: bool = True,
    type_code: str = "TYPE",
    arity_code: str = "COLLECTION-ARITY",
    repeats_at_item: bool = True,
) -> Shape:
    """An array of `least` to `most` items. The codes are those for a value that is no array, or too short a one.

    Each repeated item is a fault of its own, or without `repeats_at_item` the first is one fault of the array.
    """
    holds = _string_test(item)

    def check(value: Value) -> Sequence[Fault]:
        if type(value) is not list:
            return _mismatch(type_code, "an array", value)
        faults: list[Fault] = []
        if len(value) < least:
            faults.append(fault(arity_code, f"expected {least} or more items, found {len(value)}"))
        elif len(value) > most:
            faults.append(fault("MAXITEMS", f"expected at most {most} items, found {len(value)}"))
        for index, each in enumerate(value):
            if not (type(each) is str and holds(each)) and (found := item(each)):
                faults += _under(index, found)
                if len(faults) >= MOST_FAULTS:
                    break
        if unique and len(value) > 1 and not faults and not _ids_differ(value):
            faults += islice(_repeats(value, repeats_at_item), MOST_FAULTS if repeats_at_item else 1)
        return faults

    return check


def _ids_differ(items: list[Value]) -> bool:
    """The quick way to see that sound items are unique: objects with different ids cannot be equal."""
    return len(set(map(_id_of, items) if type(items[0]) is dict else items)) == len(items)


def _repeats(items: list[Value], at_item: bool) -> Iterator[Fault]:
    first: dict[object, int] = {}
    for index, item in enumerate(items):
        if (original := first.setdefault(hashable(item), index)) == index:
            continue
        if at_item:
            yield fault("UNIQUE-ITEMS", f"this item repeats item {original}").under(index)
        else:
            yield fault("UNIQUE-ITEMS", f"item {index} repeats item {original}")


def mapping(
    name: Shape, member: Shape, *, defined: Mapping[str, Shape] | None = None, least: int = 0, most: int = sys.maxsize
) -> Shape:
    """An object of `least` to `most` members, named by the author. A name in `defined` has its own shape."""

    def member_faults(key: str, value: Value) -> Iterable[Fault]:
        if defined and key in defined:
            return defined[key](value)
        # A name and its value have one pointer, so the same fault in both is one finding.
        return {(each.code, each.path): each for each in (*name(key), *member(value))}.values()

    def check(value: Value) -> Sequence[Fault]:
        if type(value) is not dict:
            return _mismatch("TYPE", "an object", value)
        faults: list[Fault] = []
        if len(value) < least:
            faults.append(fault("MIN-PROPERTIES", f"expected {least} or more members, found {len(value)}"))
        elif len(value) > most:
            faults.append(fault("MAX-PROPERTIES", f"expected at most {most} members, found {len(value)}"))
        within = (one.under(key) for key, each in value.items() for one in member_faults(key, each))
        return [*faults, *islice(within, MOST_FAULTS)]

    return check


def record(required: Mapping[str, Shape], optional: Mapping[str, Shape] | None = None) -> Shape:
    """An object with these members and no others (§4)."""
    members = {**required, **(optional or {})}
    tests = {name: _string_test(shape) for name, shape in members.items()}
    needed = tuple(required)

    def check(value: Value) -> Sequence[Fault]:
        if type(value) is not dict:
            return _mismatch("TYPE", "an object", value)
        faults: list[Fault] = []
        for name, member in value.items():
            try:
                if type(member) is str and tests[name](member):
                    continue
                shape = members[name]
            except KeyError:
                shape = partial(_unknown_member, name, members)
            if found := shape(member):
                faults += _under(name, found)
                if len(faults) >= MOST_FAULTS:
                    break
        for name in needed:
            if name not in value:
                faults.append(_missing_member(name))
        return faults

    return check


def _unknown_member(name: str, members: Mapping[str, Shape], value: Value) -> Sequence[Fault]:
    return (fault("UNKNOWN-MEMBER", f"{describe(name)} is not a member of this object{suggestion(name, members)}"),)


def _missing_member(name: str) -> Fault:
    return fault("REQUIRED-MEMBER", f"the member {describe(name)} is required").under(name)


def tagged(tag: str, forms: Mapping[str, Shape]) -> Shape:
    """An object whose member `tag` says which form it has. `forms` may be filled later, so that a form can recurse."""

    def check(value: Value) -> Sequence[Fault]:
        try:
            form = forms[value[tag]]
        except (KeyError, TypeError):
            return _formless(tag, forms, value)
        return form(value)

    return check


def _formless(tag: str, forms: Iterable[str], value: Value) -> Sequence[Fault]:
    """Only the tag is at fault: without a form, nothing can be said of the other members."""
    if type(value) is dict:
        value = {tag: value[tag]} if tag in value else {}
    return record({tag: one_of(*forms)})(value)
