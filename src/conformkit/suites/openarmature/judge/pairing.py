"""One-to-one pairing of an unordered list's entries with observed items (proposal 0127 §1.2).

A greedy pairing would let a general entry take the item that a more specific one needs, so this finds a maximum
matching, once for each way of binding the entries' tokens.
"""

from collections.abc import Sequence
from typing import TypeAlias

from conformkit.suites.openarmature.judge.match import HELD, Binding, Match, agree, any_of, join

Table: TypeAlias = Sequence[Sequence[Match]]
"""How each entry (a row) matches each item (a column)."""

MAX_BINDINGS = 10_000


class TooAmbiguous(Exception):
    """The tokens can be bound in more ways than the judge will search."""


def bindings_that_pair(table: Table) -> tuple[Binding, ...]:
    """The bindings under which every entry has an item of its own."""
    candidates = HELD.bindings
    for done, row in enumerate(table, 1):
        if not (options := any_of(row)):
            return ()
        if options.bindings != HELD.bindings:
            candidates = _feasible(table[:done], join(candidates, options.bindings))
    return _feasible(table, candidates)


def pair(table: Table, binding: Binding) -> dict[int, int]:
    """A largest pairing under the binding, as the entry for each paired item."""
    edges = [[item for item, match in enumerate(row) if _holds(match, binding)] for row in table]
    entry_of: dict[int, int] = {}

    def seat(entry: int, tried: set[int]) -> bool:
        for item in sorted(edges[entry], key=entry_of.__contains__):
            if item not in tried:
                tried.add(item)
                if item not in entry_of or seat(entry_of[item], tried):
                    entry_of[item] = entry
                    return True
        return False

    for entry in range(len(edges)):
        seat(entry, set())
    return entry_of


def _feasible(table: Table, candidates: tuple[Binding, ...]) -> tuple[Binding, ...]:
    if len(candidates) > MAX_BINDINGS:
        raise TooAmbiguous
    return tuple(binding for binding in candidates if len(pair(table, binding)) == len(table))


def _holds(match: Match, binding: Binding) -> bool:
    return not match.mismatches and any(agree(each, binding) for each in match.bindings)
