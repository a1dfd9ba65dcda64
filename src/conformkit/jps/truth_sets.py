"""The sets of inputs on which conditions are true, as §3.3.1 works them out: one fact at a time.

A fact has endless values, but some conditions can tell only a few kinds of them apart. One *sample* stands for each
kind, and a set of values is an integer with a bit for each sample. A missing fact needs no sample, since a condition
that is true without a fact is true with any value for it.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from decimal import MAX_EMAX, MAX_PREC, MIN_EMIN, Context, Decimal
from functools import reduce
from itertools import pairwise
from operator import or_
from typing import TypeAlias

from msgspec import Struct

from conformkit.jps.document import Comparison, Condition, Presence, children
from conformkit.jps.formats import is_decimal
from conformkit.jps.values import Value, hashable

Box: TypeAlias = dict[str, int]
"""The inputs in which each of some facts, by path, and evidence requirements, by id, has one of a set of values."""

_MOST_BOXES = 32
"""A union of more is widened to one box around them all. That can only happen to a condition on several paths."""

_EXACT = Context(prec=MAX_PREC, Emax=MAX_EMAX, Emin=MIN_EMIN)
_PRESENT, _ABSENT = 0b01, 0b10


class Stretch(Struct, frozen=True):
    """The decimals between two neighbouring bounds, or at one if `low` is `high`. None is an end with no bound."""

    low: str | None
    high: str | None

    @property
    def is_point(self) -> bool:
        return self.low is not None and self.low == self.high

    def inside(self) -> str:
        """A decimal that lies in the stretch."""
        if self.low is None:
            return "0" if self.high is None else f"{_EXACT.subtract(Decimal(self.high), 1):f}"
        if self.high is None:
            return f"{_EXACT.add(Decimal(self.low), 1):f}"
        middle = _EXACT.multiply(_EXACT.add(Decimal(self.low), Decimal(self.high)), Decimal("0.5"))
        return self.low if self.is_point else f"{middle:f}"


class Sample(Struct, frozen=True):
    """A value that an equality names, or one that stands for all the unnamed decimals of a `stretch`."""

    value: Value
    stretch: Stretch | None = None


class Scale:
    """The samples of one fact: the decimals in ascending order, and then the other values."""

    def __init__(self, comparisons: Sequence[Comparison]) -> None:
        named = {hashable(value): value for each in comparisons for value in _named(each)}
        spellings = {Decimal(each["value"]): each["value"] for each in comparisons if each["operator"] in _ORDERINGS}
        samples = [*map(Sample, named.values())]
        for stretch in _stretches([spellings[bound] for bound in sorted(spellings)]):
            spelling = stretch.inside()
            while spelling in named:  # §7.4: another spelling has the same order, and is not equal.
                spelling += "0" if "." in spelling else ".0"
            samples.append(Sample(spelling, stretch))
        decimals = sorted(filter(_has_order, samples), key=lambda sample: Decimal(sample.value))
        self.samples = decimals + [sample for sample in samples if not _has_order(sample)]
        self._decimals = [Decimal(sample.value) for sample in decimals]
        self._positions: dict[Hashable, int] = {hashable(each.value): n for n, each in enumerate(self.samples)}

    def where(self, comparison: Comparison, truth: bool = True) -> int:
        """The samples that give a comparison this truth."""
        operator = comparison["operator"]
        if operator in _ORDERINGS:
            bisect, holds_below = _ORDERINGS[operator]
            below = (1 << bisect(self._decimals, Decimal(comparison["value"]))) - 1
            return below if truth is holds_below else (1 << len(self._decimals)) - 1 - below
        equal = reduce(or_, (1 << self._positions[hashable(value)] for value in _named(comparison)))
        return equal if truth is (operator != "not-equals") else (1 << len(self.samples)) - 1 - equal


_ORDERINGS = {
    "less-than": (bisect_left, True),
    "less-than-or-equal": (bisect_right, True),
    "greater-than": (bisect_right, False),
    "greater-than-or-equal": (bisect_left, False),
}
"""Where each operator cuts the sorted decimals, and whether it holds below the cut."""


def _named(comparison: Comparison) -> Sequence[Value]:
    if comparison["operator"] in _ORDERINGS:
        return ()
    values: Sequence[Value] = comparison["value"] if comparison["operator"] == "in" else [comparison["value"]]
    return values


def _stretches(bounds: Sequence[str]) -> list[Stretch]:
    between = [Stretch(low, high) for low, high in pairwise([None, *bounds, None])]
    return between + [Stretch(bound, bound) for bound in bounds]


def _has_order(sample: Sample) -> bool:
    return type(sample.value) is str and bool(is_decimal(sample.value))


class TruthSets:
    """Works out where some conditions of an evaluation form are true. No two paths are taken to be related."""

    def __init__(self, conditions: Iterable[Condition]) -> None:
        comparisons = defaultdict(list)
        self.reads_evidence = False
        for leaf in _leaves(conditions):
            if leaf["op"] == "fact":
                comparisons[leaf["path"]].append(leaf)
            else:
                self.reads_evidence = True
        self.scales = {path: Scale(found) for path, found in comparisons.items()}

    def where(self, condition: Condition, truth: bool = True) -> list[Box]:
        """Boxes that cover the inputs which give a condition this truth. On one path it is one box, exact, or none."""
        if condition["op"] == "literal":
            return [{}] if condition["value"] is truth else []
        if condition["op"] == "not":
            return self.where(condition["condition"], not truth)
        if condition["op"] == "evidence-present":
            return [{condition["evidenceRequirement"]: _PRESENT if truth else _ABSENT}]
        if condition["op"] == "fact":
            samples = self.scales[condition["path"]].where(condition, truth)
            return [{condition["path"]: samples}] if samples else []
        parts = [self.where(child, truth) for child in condition["conditions"]]
        if (condition["op"] == "all") is truth:
            return reduce(intersection, parts)
        return _union([box for part in parts for box in part])


def _leaves(conditions: Iterable[Condition]) -> Iterator[Comparison | Presence]:
    for condition in conditions:
        if condition["op"] == "fact" or condition["op"] == "evidence-present":
            yield condition
        yield from _leaves(children(condition))


def intersection(first: Sequence[Box], second: Sequence[Box]) -> list[Box]:
    """The inputs that are in both."""
    boxes = (one | {name: one.get(name, -1) & bits for name, bits in two.items()} for one in first for two in second)
    return _union([box for box in boxes if all(box.values())])


def hull(boxes: Sequence[Box]) -> Box:
    """The smallest box around one or more boxes."""
    return {name: reduce(or_, (box[name] for box in boxes)) for name in boxes[0] if all(name in box for box in boxes)}


def _union(boxes: list[Box]) -> list[Box]:
    """Boxes on the same single path are joined, which loses nothing."""
    if {} in boxes:
        return [{}]
    joined: Box = defaultdict(int)
    for box in boxes:
        if len(box) == 1:
            ((name, bits),) = box.items()
            joined[name] |= bits
    boxes = [{name: bits} for name, bits in joined.items()] + [box for box in boxes if len(box) > 1]
    return boxes if len(boxes) <= _MOST_BOXES else [hull(boxes)]
