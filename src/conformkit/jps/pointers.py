"""JSON Pointers (RFC 6901)."""

import re
import sys
from typing import Final, TypeAlias

from conformkit.jps.values import Value

Path: TypeAlias = tuple[str | int, ...]
"""A place in a document: member names and array indices, from the root."""

Steps: TypeAlias = tuple[tuple[str, int], ...]
"""A parsed pointer. Each step is read both ways, because only the document tells a name from an index."""

MISSING: Final = object()

_NO_INDEX = sys.maxsize
"""A token that is no index, such as `-` or `01`, lies past the end of every array."""

_INDEX = re.compile(r"0|[1-9][0-9]{0,17}").fullmatch
_STRAY_TILDE = re.compile(r"~(?![01])").search


def is_pointer(text: str) -> bool:
    return text[:1] in ("", "/") and not ("~" in text and _STRAY_TILDE(text))


def to_pointer(path: Path) -> str:
    return "".join("/" + str(step).replace("~", "~0").replace("/", "~1") for step in path)


def parse(pointer: str) -> Steps:
    """Most tokens are plain names, which need neither of the two readings worked out."""
    tokens = pointer.split("/")[1:]
    return tuple([(each, _NO_INDEX) if each.isalpha() else (unescape(each), array_index(each)) for each in tokens])


def unescape(token: str) -> str:
    return token.replace("~1", "/").replace("~0", "~")


def array_index(token: str) -> int:
    return int(token) if token.isdigit() and _INDEX(token) else _NO_INDEX


def select(node: Value, steps: Steps) -> Value:
    """The value that the pointer names, or `MISSING`."""
    for name, index in steps:
        if type(node) is dict:
            node = node.get(name, MISSING)
        elif type(node) is list and index < len(node):
            node = node[index]
        else:
            return MISSING
    return node
