"""A region of inputs, as the tools report it: one clause for each fact or evidence requirement that matters there."""

from collections.abc import Iterator, Sequence
from typing import Any

from msgspec import Struct

from conformkit.jps.writing import to_json

_MOST_SHOWN = 6


class Span(Struct, frozen=True, omit_defaults=True):
    """The decimal strings between two bounds. An end without one is open."""

    above: str | None = None
    at_least: str | None = None
    below: str | None = None
    at_most: str | None = None

    def __str__(self) -> str:
        if self.at_least and self.at_least == self.at_most:
            return f"exactly {self.at_least}"
        ends = {"above": self.above, "at least": self.at_least, "below": self.below, "at most": self.at_most}
        return " and ".join(f"{words} {bound}" for words, bound in ends.items() if bound) or "any decimal"


class FactClause(Struct, frozen=True, omit_defaults=True):
    """What the fact at `path` may be.

    It may be one of `values`, and none of `excluded`. Another decimal string must lie in one of `spans`, unless that is
    None because the pack does not order this fact. `other` admits every value that is left.
    """

    path: str
    values: tuple[Any, ...] = ()
    excluded: tuple[Any, ...] = ()
    spans: tuple[Span, ...] | None = None
    other: bool = False
    missing: bool = False

    def __str__(self) -> str:
        subject, barred = self.path or "the whole document", _listed(self.excluded, ", ")
        if barred:
            barred = f"none of {barred}" if len(self.excluded) > 1 else f"not {barred}"
        if self.other and self.spans is None:
            return f"{subject} is {'missing or ' * self.missing}{barred or 'present'}"
        return f"{subject} is {' or '.join(self._choices())}{f', but {barred}' if barred else ''}"

    def _choices(self) -> Iterator[str]:
        yield from map(str, self.spans or ())
        yield from [_listed(self.values, " or ")] if self.values else []
        yield from ["not a decimal string"] if self.other else []
        yield from ["missing"] if self.missing else []


class EvidenceClause(Struct, frozen=True):
    """The states that an evidence requirement may be in."""

    evidence: str
    states: tuple[str, ...]

    def __str__(self) -> str:
        return f"evidence {self.evidence} is {' or '.join(self.states)}"


def _listed(values: Sequence[Any], joiner: str) -> str:
    shown = [to_json(value, ascii_only=False) for value in values[:_MOST_SHOWN]]
    return joiner.join([*shown, f"{len(values) - _MOST_SHOWN:,} more"] if len(values) > _MOST_SHOWN else shown)
