"""What a validator says about a document."""

import difflib
from collections.abc import Collection
from enum import StrEnum

from msgspec import Struct

from conformkit.jps.pointers import Path
from conformkit.jps.values import describe

MOST_FAULTS = 100
_MOST_SUGGESTION_CANDIDATES = 1000


class Layer(StrEnum):
    """The classes of document conformance (§3.1 to §3.3), in the order in which they are checked."""

    CARRIER = "carrier"
    STRUCTURAL = "structural"
    SEMANTIC = "semantic"


class Diagnostic(Struct, frozen=True):
    """One fault. `line` is None when the document was given as parsed data."""

    code: str
    pointer: str
    message: str
    line: int | None = None

    def __str__(self) -> str:
        pointer = self.pointer if self.pointer.isprintable() else ascii(self.pointer)
        place = ", ".join(part for part in (self.line and f"line {self.line}", pointer) if part)
        return f"{self.message} ({place})" if place else self.message


class Fault(Struct, frozen=True):
    """A fault on its way up to the root, where it gets its pointer and its line."""

    code: str
    message: str
    path: Path = ()

    def under(self, *steps: str | int) -> "Fault":
        return Fault(self.code, self.message, (*steps, *self.path))


def suggestion(word: str, known: Collection[str]) -> str:
    """A clause that names the closest known word, if one is close."""
    if len(known) > _MOST_SUGGESTION_CANDIDATES:
        return ""
    close = difflib.get_close_matches(word[:100], known, n=1)
    return f"; did you mean {describe(close[0])}?" if close else ""
