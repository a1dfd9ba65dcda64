"""Matchers for lists of observed items.

An unordered list is paired one to one (§8.4). A greedy pairing would let a general entry take the item
that a more specific one needs, so a maximum matching is found, once for each way of binding the entries' tokens.
That compares every entry with every item, so a long list first tries the pairs that look alike.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import TypeAlias

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.fixture.shapes import ListOf, Shape
from conformkit.suites.openarmature.judge.match import (
    HELD,
    Binding,
    Match,
    Matcher,
    Mismatch,
    Site,
    agree,
    all_of,
    any_of,
    join,
    unique,
)
from conformkit.suites.openarmature.judge.values import VALUE, in_order
from conformkit.suites.openarmature.judge.view import Missing

Table: TypeAlias = Sequence[Sequence[Match]]
"""How each entry (a row) matches each item (a column)."""

MAX_BINDINGS = 10_000
_FEW = 16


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


class _Entries(Matcher, frozen=True):
    """A list is written."""

    item: Matcher = VALUE

    @cached_property
    def shape(self) -> Shape:
        return ListOf(self.item.shape)

    def _table(self, expected: list[Json], observed: list[Json], site: Site) -> Table:
        return [[self.item.match_any(entry, each, site / i) for each in observed] for i, entry in enumerate(expected)]


class Ordered(_Entries, frozen=True):
    """The entries name every observed item, in order."""

    def match(self, expected: Json, observed: Json, site: Site) -> Match:
        return in_order(self.item, expected, observed, site)


class Unordered(_Entries, frozen=True):
    """The entries name every observed item, in any order. Repeats count."""

    def match(self, expected: Json, observed: Json, site: Site) -> Match:
        if not isinstance(observed, list) or len(observed) != len(expected) or len(expected) < 2:
            return in_order(self.item, expected, observed, site)
        if len(expected) > _FEW and (settled := self._by_likeness(expected, observed, site)):
            return settled
        table = self._table(expected, observed, site)
        try:
            bindings = bindings_that_pair(table)
        except TooAmbiguous:
            return site.failed(expected, observed, "its tokens can be bound in too many ways; tell the entries apart")
        return Match((), bindings) if bindings else _explain(table)

    def _by_likeness(self, expected: list[Json], observed: list[Json], site: Site) -> Match | None:
        """The result, if pairing each entry with an item like it proves one. Likeness only says where to look.

        It holds if every entry finds an item without binding a token, and fails if some entry matches no item at all.
        """

        def compared(entry: int, item: int) -> Match:
            return self.item.match_any(expected[entry], observed[item], site / entry)

        free, left_over = dict.fromkeys(range(len(observed))), []
        for entry, alike in enumerate(_alike(expected, observed)):
            tried = islice((item for item in alike if item in free), _FEW)
            if (found := next((item for item in tried if compared(entry, item) == HELD), None)) is None:
                left_over.append(entry)
            else:
                del free[found]
        if not left_over:
            return HELD
        if any_of(compared(left_over[0], item) for item in range(len(observed))):
            return None
        return _explain([[compared(entry, item) for item in free] for entry in left_over[:_FEW]])


class Subsequence(_Entries, frozen=True):
    """The entries match observed items in this order, with any others between them."""

    def match(self, expected: Json, observed: Json, site: Site) -> Match:
        if not isinstance(observed, list) or not expected:
            return site.failed(expected, observed, "a list with entries is due")
        reachable = [Match().bindings] * (len(observed) + 1)
        for row in self._table(expected, observed, site):
            before, reachable = reachable, [()]
            for index, match in enumerate(row):
                taken = () if match.mismatches else join(before[index], match.bindings)
                reachable.append(unique((*reachable[index], *taken)))
        return Match((), reachable[-1]) if reachable[-1] else site.failed(expected, observed, "not in this order")


class Each(_Entries, frozen=True):
    """A parameter list: each entry is compared with the same observed value. An empty one checks nothing."""

    def match(self, expected: Json, observed: Json, site: Site) -> Match:
        return all_of(self.item.match_any(entry, observed, site / index) for index, entry in enumerate(expected))


class _Quantifier(Matcher, frozen=True):
    """One entry is written, and a list with at least one item is observed."""

    item: Matcher = VALUE

    @cached_property
    def shape(self) -> Shape:
        return self.item.shape

    def match(self, expected: Json, observed: Json, site: Site) -> Match:
        if observed == []:
            return site.failed(expected, Missing("there is no item to compare"))
        if not isinstance(observed, list):
            return site.failed(expected, observed, "a list is due")
        return self._fold([self.item.match(expected, each, site) for each in observed])

    def _fold(self, matches: list[Match]) -> Match:
        raise NotImplementedError


class Some(_Quantifier, frozen=True):
    """Some observed item matches the entry."""

    def _fold(self, matches: list[Match]) -> Match:
        return any_of(matches) or _nearest(matches)


class Every(_Quantifier, frozen=True):
    """Every observed item matches the entry."""

    def _fold(self, matches: list[Match]) -> Match:
        return all_of(matches)


def _alike(entries: list[Json], items: list[Json]) -> Iterator[Sequence[int]]:
    """For each entry, the items that share its rarest scalar, or all if they share none."""
    having: dict[Hashable, list[int]] = defaultdict(list)
    for index, item in enumerate(items):
        for scalar in set(_scalars(item)):
            having[scalar].append(index)
    for entry in entries:
        shared: list[Sequence[int]] = [having[scalar] for scalar in _scalars(entry) if scalar in having]
        yield min(shared, key=len, default=range(len(items)))


def _scalars(value: Json, keys: tuple[str, ...] = ()) -> Iterator[Hashable]:
    """Each scalar in a value, with the keys that lead to it."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _scalars(inner, (*keys, key))
    elif isinstance(value, list):
        for inner in value:
            yield from _scalars(inner, keys)
    else:
        yield keys, value


def _nearest(matches: Sequence[Match]) -> Match:
    """The near miss to show: a mismatch deep inside an item says more than one on its surface."""
    return min(matches, key=lambda match: sum(map(_weight, match.mismatches)))


def _weight(mismatch: Mismatch) -> float:
    return 4.0 ** -len(mismatch.path) * (4 if mismatch.path[-1] == "name" else 1)


def _explain(table: Table) -> Match:
    """Why no pairing holds: the best one, with each entry that is left over against its nearest free item."""
    entry_of = pair(table, {})
    free = [item for item in range(len(table[0])) if item not in entry_of]
    for entry in (entry for entry in range(len(table)) if entry not in entry_of.values()):
        candidates = [table[entry][item] for item in free]
        entry_of[free.pop(candidates.index(_nearest(candidates)))] = entry
    return all_of(table[entry][item] for item, entry in sorted(entry_of.items(), key=lambda pair: pair[1]))
