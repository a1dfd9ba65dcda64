"""Strict JSON text, as it crosses a driver's pipe and as reports store it.

The standard library writes it, since msgspec would turn NaN into null without a word. msgspec reads it, being quicker,
and the standard library has the last word on what that refuses, such as a lone surrogate.
"""

import json
import math
from contextlib import suppress
from typing import NoReturn

import msgspec

from conformkit.runner.driver import Json

MAX_DEPTH = 200
_TOO_DEEP = "it is nested more than {} levels deep"


def encode(data: Json, *, indent: int | None = None) -> bytes:
    """Raises `ValueError` for anything but plain JSON data."""
    try:
        separators = None if indent else (",", ":")
        return json.dumps(data, allow_nan=False, check_circular=False, indent=indent, separators=separators).encode()
    except TypeError as error:
        raise ValueError(str(error)) from None
    except RecursionError:
        raise ValueError(_TOO_DEEP.format(MAX_DEPTH)) from None


def decode(text: bytes, *, max_depth: int = MAX_DEPTH) -> Json:
    """Raises `ValueError` for anything but one JSON value."""
    try:
        data = _parse(text)
    except RecursionError:
        raise ValueError(_TOO_DEEP.format(max_depth)) from None
    if text.count(b"[") + text.count(b"{") > max_depth and _is_deeper(data, max_depth):
        raise ValueError(_TOO_DEEP.format(max_depth))
    return data


def copy(data: Json) -> Json:
    """The data as it would come out of a pipe. Raises `ValueError` for anything but plain JSON data."""
    with suppress(TypeError, ValueError, RecursionError):
        # Whatever msgspec changes without a word makes the copy differ, and is left to the standard library.
        if (quick := decode(msgspec.json.encode(data))) == data:
            return quick
    return decode(encode(data))


def _parse(text: bytes) -> Json:
    try:
        return msgspec.json.decode(text)
    except (msgspec.DecodeError, UnicodeDecodeError):
        return json.loads(text, parse_constant=_refuse_constant, parse_float=_finite)


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not JSON")


def _finite(text: str) -> float:
    if math.isinf(number := float(text)):
        raise ValueError(f"the number {text[:40]} is too large")
    return number


def _is_deeper(data: Json, limit: int) -> bool:
    level: list[Json] = [[data]]
    for _ in range(limit + 1):
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, (dict, list))
        ]
        if not level:
            return False
    return True
