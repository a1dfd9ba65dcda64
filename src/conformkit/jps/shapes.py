"""Combinators that check the shape of a value. A sound value costs no path and no message."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import islice
from operator import itemgetter
from typing import TypeAlias

from msgspec import Struct

from conformkit.jps.diagnostics import MOST_FAULTS, Fault, suggestion
from conformkit.jps.values import Value, describe, hashable

Shape: TypeAlias = Callable[[Value], Sequence[Fault]]

_id_of = itemgetter("id")


def fault(code: str, message: str) -> Fault:
    return Fault(f"JPS-STRUCTURE-{code}", message)


def _mismatch(code: str, wanted: str, value: Value) -> Sequence[Fault]:
    return (fault(code, f"expected {wanted}, found {describe(value)}"),)


def _under(step: str | int, faults: Sequence[Fault]) -> list[Fault]:
    return [each.under(step) for each in faults]


def anything(value: Value) -> Sequence[Fault]:
    return ()


def boolean(value: Value) -> Sequence[Fault]:
    return () if type(value) is bool else _mismatch("TYPE", "true or false", value)


def text(value: Value) -> Sequence[Fault]:
    if type(value) is not str:
        return _mismatch("TYPE", "a string", value)
    return () if value else (fault("MINLENGTH", "the string must not be empty"),)


class String(Struct, frozen=True):
    """A string for which `holds` is true."""

    code: str
    wanted: str
    holds: Callable[[str], object]

    def __call__(self, value: Value) -> Sequence[Fault]:
        return () if type(value) is str and self.holds(value) else _mismatch(self.code, self.wanted, value)


def _string_test(shape: Shape) -> Callable[[str], object]:
    """A test that only strings of this shape pass. Most are built-in functions, so a record can skip the shape."""
    if isinstance(shape, String):
        return shape.holds
    return len if shape in (text, anything) else frozenset[str]().__contains__


def one_of(*names: str, code: str = "ENUM") -> Shape:
    quoted = ", ".join(map(describe, names))
    return String(code, f"one of {quoted}" if len(names) > 1 else quoted, frozenset(names).__contains__)


def array(item: Shape, *, least: int = 0, unique: bool = True, code: str | None = None) -> Shape:
    """`code` replaces the codes for a value that is no array or too short."""
    holds = _string_test(item)

    def check(value: Value) -> Sequence[Fault]:
        if type(value) is not list:
            return _mismatch(code or "TYPE", "an array", value)
        faults: list[Fault] = []
        if len(value) < least:
            faults.append(fault(code or "COLLECTION-ARITY", f"expected {least} or more items, found {len(value)}"))
        for index, each in enumerate(value):
            if not (type(each) is str and holds(each)) and (found := item(each)):
                faults += _under(index, found)
                if len(faults) >= MOST_FAULTS:
                    break
        if unique and len(value) > 1 and not faults and not _ids_differ(value):
            faults += islice(_repeats(value), MOST_FAULTS)
        return faults

    return check


def _ids_differ(items: list[Value]) -> bool:
    """The quick way to see that sound items are unique: objects with different ids cannot be equal."""
    return len(set(map(_id_of, items) if type(items[0]) is dict else items)) == len(items)


def _repeats(items: list[Value]) -> Iterable[Fault]:
    first: dict[object, int] = {}
    for index, item in enumerate(items):
        if (original := first.setdefault(hashable(item), index)) != index:
            yield fault("UNIQUE-ITEMS", f"this item repeats item {original}").under(index)


def mapping(name: Shape, member: Shape) -> Shape:
    """An object whose member names the author chooses."""

    def check(value: Value) -> Sequence[Fault]:
        if type(value) is not dict:
            return _mismatch("TYPE", "an object", value)
        faults = (one.under(key) for key, each in value.items() for one in name(key) or member(each))
        return list(islice(faults, MOST_FAULTS))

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
