"""JSON text for data that holds a pack's values, all of which must come out exactly."""

import json
from collections.abc import Mapping
from decimal import Decimal
from functools import partial
from textwrap import indent
from typing import Any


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
