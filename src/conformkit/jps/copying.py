"""Copying a parsed pack in native code, if it is a usual one: shallow, and with no JSON number."""

from functools import lru_cache
from typing import Annotated, Any

import msgspec

from conformkit.jps.limits import Limits
from conformkit.jps.values import Value

_OBJECT_LEVELS = 6
"""Enough for three levels of junctions in a rule. Each one more doubles the time to build the type."""


def copy_usual(data: object, limits: Limits) -> Value:
    """None if the data is unusual, or may be past a limit. Unlike `carrier.read`, it leaves a `StrEnum` as it is."""
    if type(data) is not dict or limits.depth < 2 * _OBJECT_LEVELS:
        return None
    try:
        copy = msgspec.convert((data,), _usual_type(limits.string_length)).value
    except msgspec.ValidationError:
        return None
    return copy if copy == data else None  # msgspec also takes a set for an array.


@lru_cache(maxsize=8)
def _usual_type(string_length: int) -> Any:
    """msgspec works a type out anew for each call, unless it is that of a struct's field."""
    string: Any = Annotated[str, msgspec.Meta(max_length=string_length)]
    scalar = nested = string | bool | None
    for _ in range(_OBJECT_LEVELS):
        record = dict[string, nested | list[nested]]  # type: ignore[valid-type]
        nested = scalar | record
    return msgspec.defstruct("Usual", [("value", record)], array_like=True)
