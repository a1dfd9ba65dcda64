"""JSON values, held so that Python's `==` is the type-preserving equality of §7.4."""

import json
import sys
from collections.abc import Hashable
from decimal import Decimal
from typing import Any, TypeAlias

from msgspec import Struct

Value: TypeAlias = Any
"""None, a bool, a str, a `Number`, a list of values, or a dict from str to values."""


class Number(Struct, frozen=True, gc=False):
    """An exact JSON number. The wrapper keeps 1 from equalling `true`, at any depth."""

    exact: Decimal


TYPE_NAMES: dict[type, str] = {
    type(None): "null",
    bool: "a boolean",
    str: "a string",
    Number: "a number",
    list: "an array",
    dict: "an object",
}
_SHOWN_LENGTH = 60


def describe(value: Value) -> str:
    """A short form for messages, which holds no control character."""
    if isinstance(value, list | dict):
        return TYPE_NAMES[type(value)]
    if isinstance(value, Number):
        return f"the number {_clip(str(value.exact))}"
    if isinstance(value, str):
        return json.dumps(_clip(value), ensure_ascii=not value.isprintable())
    return json.dumps(value)


def _clip(text: str) -> str:
    return text if len(text) <= _SHOWN_LENGTH else text[:_SHOWN_LENGTH] + "..."


def hashable(value: Value) -> Hashable:
    """A key that two values share exactly when they are equal."""
    if type(value) is list:
        return tuple(map(hashable, value))
    if type(value) is dict:
        return frozenset(zip(value, map(hashable, value.values()), strict=True))
    scalar: Hashable = value
    return scalar


def plain(value: Value) -> Any:
    """A copy as ordinary Python data. A number becomes an `int` or a `float` if one stands for it, else a `Decimal`."""
    if type(value) is list:
        return list(map(plain, value))
    if type(value) is dict:
        return dict(zip(value, map(plain, value.values()), strict=True))
    if type(value) is not Number:
        return value
    exact = value.exact
    if exact.as_tuple().exponent == 0 and exact.adjusted() < sys.int_info.str_digits_check_threshold:
        return int(exact)
    return float(exact) if Decimal(repr(float(exact))) == exact else exact


def descendants(value: Value) -> list[Value]:
    """This value and all that it holds, at any depth."""
    reached = [value]
    for each in reached:
        if type(each) is list:
            reached += each
        elif type(each) is dict:
            reached += each.values()
    return reached
