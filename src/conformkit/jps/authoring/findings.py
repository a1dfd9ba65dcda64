"""What the linter reports."""

from collections.abc import Iterable
from typing import Any

from msgspec import Struct

from conformkit.jps.authoring.draft import Item
from conformkit.jps.authoring.space import Region
from conformkit.jps.disposition import Disposition
from conformkit.jps.pointers import Path, to_pointer


class Finding(Struct, frozen=True, kw_only=True):
    """One slip. `rule` is its kind, such as `overlap`, and `rules` are the pack's rules that have a part in it.

    `subject` is the id or the fact path that it is about, if there is one. An overlap or a gap has `facts` and
    `evidence` that show it, the `disposition` that the evaluator gave for them, and a `region` around them in which it
    holds throughout. An overlap also has the `advisory` of §3.3.1, with its suggested rewrite. `line` is None when the
    pack was not given as text.
    """

    rule: str
    message: str
    pointer: str
    line: int | None = None
    rules: tuple[str, ...] = ()
    subject: str | None = None
    region: Region | None = None
    facts: Any = None
    evidence: dict[str, str] | None = None
    disposition: Disposition | None = None
    advisory: dict[str, Any] | None = None


def finding(rule: str, message: str, place: Path, items: Iterable[Item] = (), subject: str | None = None) -> Finding:
    rules = tuple(item.id for item in items if item.part == "rule")
    return Finding(rule=rule, message=message, pointer=to_pointer(place), rules=rules, subject=subject)
