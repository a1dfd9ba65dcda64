"""The cells of one fact or evidence requirement: the classes of values that no condition of the pack tells apart."""

from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator
from decimal import MAX_EMAX, MAX_PREC, MIN_EMIN, ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from itertools import count, groupby

from conformkit.jps import pointers
from conformkit.jps.authoring.documents import CONTAINER, Names, names_of
from conformkit.jps.authoring.draft import Usage
from conformkit.jps.authoring.regions import EvidenceClause, FactClause, Span
from conformkit.jps.formats import is_decimal
from conformkit.jps.pointers import MISSING
from conformkit.jps.values import Number, Value, hashable, plain

_EXACT = Context(prec=MAX_PREC, Emax=MAX_EMAX, Emin=MIN_EMIN)

# What a cell costs in an example. The cheapest example is the one that looks most like real data.
_USUAL, _UNUSUAL, _MISSING, _MISTYPED, _REFUSED = 0, 1, 1_000, 1_001, 1_000_000


class EvidenceAxis:
    """An example leaves out evidence that is not `shared` by all the packs, if it can: one of them would refuse it."""

    STATES = ("present", "absent", "unknown")
    PRESENT, ABSENT, UNKNOWN = 1, 2, 4
    size = len(STATES)

    def __init__(self, name: str, *, shared: bool) -> None:
        self.name = name
        usual = self.PRESENT | self.ABSENT if shared else self.UNKNOWN
        self.prices = [(_USUAL, usual), (_MISSING if shared else _REFUSED, ~usual)]

    def stretch(self, mask: int, cell: int) -> int:
        return mask

    def clause(self, mask: int) -> EvidenceClause:
        return EvidenceClause(self.name, tuple(state for cell, state in enumerate(self.STATES) if mask >> cell & 1))


class FactAxis:
    """The cells of a fact, in this order:

    - the *line*, if the fact is ordered: the decimal strings below the first bound, at it, between it and the next, ...
    - each value that is *named* in an equality. §7.4 tells "1.0" from "1.00" there, so each has its own cell, and its
      *home* is the cell that would hold it otherwise;
    - every `other` value;
    - a `missing` fact.

    `members` are the names by which longer paths go on from this one.
    """

    def __init__(self, path: str, usage: Usage, members: Collection[str]) -> None:
        self.path = path
        self.names: Names = names_of(path)
        self._members = members
        self._spellings = usage.bounds
        self._bounds = sorted(usage.bounds)
        self._line = 2 * len(self._bounds) + 1 if self._bounds else 0
        booleans = (True, False) if bool in usage.types else ()
        named = usage.values | {each: each for each in booleans}
        self._cells = dict(zip(named, count(self._line)))
        self.named = dict(enumerate(named.values(), self._line))
        self._homes = {cell: self._home(value) for cell, value in self.named.items() if self._line}
        self.other = self._line + len(named)
        self.missing = self.other + 1
        self.size = self.other + 2
        self.prices = self._prices(is_closed=bool(self._line) or usage.types - {type(None)} == {bool})

    def _prices(self, is_closed: bool) -> list[tuple[int, int]]:
        """A fact `is_closed` when any other value has the wrong type for it."""
        negative = (1 << 2 * bisect_left(self._bounds, 0) + (Decimal(0) in self._spellings)) - 1
        other = (_MISTYPED if is_closed and not self._members else _USUAL, 1 << self.other)
        usual = (1 << self.other) - 1 - negative
        return sorted([(_USUAL, usual), (_UNUSUAL, negative), other, (_MISSING, 1 << self.missing)])

    def cell_in(self, facts: Value, above: int = 0) -> int:
        """The cell of this fact in a document, or in the value that lies `above` steps down its path."""
        value = pointers.select(facts, pointers.parse(self.path)[above:])
        if value is MISSING:
            return self.missing
        if (cell := self._cells.get(hashable(value))) is None:
            cell = self._home(value) if self._line else None
        return self.other if cell is None else cell

    def _home(self, value: Value) -> int | None:
        if type(value) is not str or not is_decimal(value):
            return None
        return 2 * bisect_left(self._bounds, Decimal(value)) + (Decimal(value) in self._spellings)

    def equal_to(self, values: Iterable[Value]) -> int:
        return sum({1 << self._cells[hashable(value)] for value in values})

    def ordered(self, bound: str) -> tuple[int, int, int]:
        """The cells that lie below a bound, at it, and above it."""
        at = 2 * bisect_left(self._bounds, Decimal(bound)) + 1
        return self._on_line(0, at), self._on_line(at, at + 1), self._on_line(at + 1, self._line)

    def _on_line(self, start: int, stop: int) -> int:
        at_home = (1 << cell for cell, home in self._homes.items() if home is not None and start <= home < stop)
        return (1 << stop) - (1 << start) + sum(at_home)

    def _runs(self, mask: int) -> Iterator[tuple[int, int]]:
        """The start and the stop of each unbroken stretch of the line."""
        start = 0
        for bit, cells in groupby(f"{mask:b}"[::-1][: self._line]):
            stop = start + len(list(cells))
            yield from [(start, stop)] if bit == "1" else []
            start = stop

    def stretch(self, mask: int, cell: int) -> int:
        """Of the line, keep only the stretch that the cell is in. Two holes between bands are two findings."""
        runs = [self._on_line(*run) & mask for run in self._runs(mask)]
        return mask if len(runs) < 2 else mask - sum(run for run in runs if not run >> cell & 1)

    def clause(self, mask: int) -> FactClause:
        def has(cell: int | None) -> bool:
            return bool(mask >> (self.other if cell is None else cell) & 1)

        apart = [cell for cell in self.named if has(cell) != has(self._homes.get(cell))]
        return FactClause(
            self.path,
            values=tuple(plain(self.named[cell]) for cell in apart if has(cell)),
            excluded=tuple(plain(self.named[cell]) for cell in apart if not has(cell)),
            spans=tuple(self._span(*run) for run in self._runs(mask)) if self._line else None,
            other=has(self.other),
            missing=has(self.missing),
        )

    def _span(self, start: int, stop: int) -> Span:
        ends = {}
        if start > 0:
            ends["at_least" if start % 2 else "above"] = self._spellings[self._bounds[(start - 1) // 2]]
        if stop < self._line:
            ends["below" if stop % 2 else "at_most"] = self._spellings[self._bounds[(stop - 1) // 2]]
        return Span(**ends)

    def example(self, cell: int) -> Iterator[tuple[Names, Value]]:
        """What to place in a facts document so that this fact is in the cell."""
        if cell < self._line:
            yield self.names, self._decimal(cell)
        elif cell in self.named:
            yield self.names, self.named[cell]
        elif cell == self.other and self._members:
            yield self.names, CONTAINER
            if containers := [value for value in self.named.values() if type(value) in (dict, list)]:
                # A member that nothing mentions keeps the container from equalling a named one.
                taken = {*self._members, *(name for each in containers if type(each) is dict for name in each)}
                yield (*self.names, next(name for name in _other_words() if name not in taken)), True
        elif cell == self.other:
            is_numeric = not self._line and Number in map(type, self.named.values())
            others = (Number(Decimal(number)) for number in count()) if is_numeric else _other_words()
            yield self.names, next(each for each in others if each not in self._cells)

    def _decimal(self, cell: int) -> str:
        index, is_bound = divmod(cell, 2)
        if is_bound:
            text = self._spellings[self._bounds[index]]
        else:
            low, high = self._bounds[index - 1] if index else None, self._bounds[index : index + 1]
            text = f"{_between(low, *high) if low is not None else _below(*high):f}"
        while text in self._cells:
            text += "0" if "." in text else ".0"
        return text


def _below(high: Decimal) -> Decimal:
    return _EXACT.subtract(high.to_integral_value(ROUND_CEILING), 1)


def _between(low: Decimal, high: Decimal | None = None) -> Decimal:
    """The next whole number, if there is room for one."""
    whole = _EXACT.add(low.to_integral_value(ROUND_FLOOR), 1)
    return whole if high is None or whole < high else _EXACT.multiply(_EXACT.add(low, high), Decimal("0.5"))


def _other_words() -> Iterator[str]:
    yield "other"
    yield from (f"other-{number}" for number in count(2))
