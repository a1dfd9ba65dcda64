"""Every input of some packs, cut into the finitely many points that their conditions can tell apart.

A condition is then two sets of points, where it is true and where it is false (§3.3.1). Elsewhere it is unknown.
"""

import random
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

from conformkit.jps.authoring.axes import EvidenceAxis, FactAxis
from conformkit.jps.authoring.diagrams import Box, Diagram, Forest, Point
from conformkit.jps.authoring.documents import Names, assemble, names_of
from conformkit.jps.authoring.draft import EQUALITIES, Draft, Usage, leaves, operands, usages
from conformkit.jps.authoring.regions import EvidenceClause, FactClause
from conformkit.jps.document import Comparison, Condition
from conformkit.jps.limits import DEFAULT_LIMITS
from conformkit.jps.values import Value, plain

Region: TypeAlias = tuple[FactClause | EvidenceClause, ...]

_HOLDS = {
    "less-than": (True, False, False),
    "less-than-or-equal": (True, True, False),
    "greater-than-or-equal": (False, True, True),
    "greater-than": (False, False, True),
}
"""Whether each ordering holds below its bound, at it, and above it."""


class Truths(NamedTuple):
    true: Diagram
    false: Diagram

    @property
    def unknown(self) -> Diagram:
        return self.true.forest.everything - self.true - self.false


class Example(NamedTuple):
    facts: Any
    evidence: dict[str, str]


class Space:
    """One axis, and one level of the diagrams, for each fact path and each evidence requirement."""

    def __init__(self, *drafts: Draft) -> None:
        self.usages = usages(*drafts)
        self.axes = _arrange(drafts, self.usages)
        self.forest = Forest([axis.size for axis in self.axes])
        self._facts = {axis.path: (level, axis) for level, axis in enumerate(self.axes) if isinstance(axis, FactAxis)}
        self._evidence = {axis.name: level for level, axis in enumerate(self.axes) if isinstance(axis, EvidenceAxis)}
        self._above = dict(_ancestry(dict(self._facts.values())))
        self._usual = [self._best(level, whole)[1] for level, whole in enumerate(self.forest.whole)]

    def truths(self, condition: Condition) -> Truths:
        forest = self.forest
        if condition["op"] == "fact":
            return self._comparison(condition)
        if condition["op"] == "literal":
            return Truths(forest.constant(condition["value"]), forest.constant(not condition["value"]))
        if condition["op"] == "not":
            return Truths(*reversed(self.truths(condition["condition"])))
        if condition["op"] == "evidence-present":
            level = self._evidence[condition["evidenceRequirement"]]
            return Truths(forest.cells(level, EvidenceAxis.PRESENT), forest.cells(level, EvidenceAxis.ABSENT))
        children = [self.truths(child) for child in condition["conditions"]]
        true, false = [child.true for child in children], [child.false for child in children]
        if condition["op"] == "all":
            return Truths(forest.intersection(true), forest.union(false))
        return Truths(forest.union(true), forest.intersection(false))

    def _comparison(self, comparison: Comparison) -> Truths:
        (level, axis), operator = self._facts[comparison["path"]], comparison["operator"]
        if operator in EQUALITIES:
            true = axis.equal_to(operands(comparison))
            false = (1 << axis.missing) - 1 - true
            true, false = (false, true) if operator == "not-equals" else (true, false)
        else:
            sides = axis.ordered(comparison["value"])
            true = sum(side for side, holds in zip(sides, _HOLDS[operator], strict=True) if holds)
            false = sum(sides) - true
        return Truths(self.forest.cells(level, true), self.forest.cells(level, false))

    @cached_property
    def possible(self) -> Diagram:
        """The points that some facts document has. A fact's value is not free of those that lie inside it."""
        return self.forest.intersection(each for fact in self._facts.values() for each in self._constraints(*fact))

    def _constraints(self, level: int, axis: FactAxis) -> Iterator[Diagram]:
        forest, missing = self.forest, 1 << axis.missing
        if not axis.names:
            yield forest.everything - forest.cells(level, missing)
        if len(axis.names) > DEFAULT_LIMITS.depth:
            yield forest.cells(level, missing)
        for upper, ancestor in self._above[level].items():
            fixing: dict[int, int] = defaultdict(int)
            for cell in set(range(ancestor.size)) - {ancestor.other}:
                fixing[axis.cell_in(ancestor.named.get(cell), len(ancestor.names))] |= 1 << cell
            forest.spend(ancestor.size)
            fixed = (forest.box({upper: cells, level: 1 << cell}) for cell, cells in fixing.items())
            yield forest.union([forest.cells(upper, 1 << ancestor.other), *fixed])

    def point_of(self, facts: Value, evidence: Mapping[str, str]) -> Point:
        return [
            axis.cell_in(facts) if isinstance(axis, FactAxis) else axis.STATES.index(evidence.get(axis.name, "unknown"))
            for axis in self.axes
        ]

    def pick(self, points: Diagram) -> Point:
        """The most ordinary of some possible points: as far as can be, every fact is there and has a fitting type."""
        cells = points.cheapest(self._best)
        return [cells.get(level, usual) for level, usual in enumerate(self._usual)]

    def _best(self, level: int, mask: int) -> tuple[int, int]:
        price, cells = next((price, cells & mask) for price, cells in self.axes[level].prices if cells & mask)
        return price, (cells & -cells).bit_length() - 1

    def example(self, point: Point) -> Example:
        placed = [
            each
            for level, axis in self._facts.values()
            if all(point[upper] == ancestor.other for upper, ancestor in self._above[level].items())
            for each in axis.example(point[level])
        ]
        states = {name: EvidenceAxis.STATES[point[level]] for name, level in self._evidence.items()}
        return Example(plain(assemble(placed)), {name: state for name, state in states.items() if state != "unknown"})

    def regions(self, points: Diagram) -> Iterator[tuple[Region, Example]]:
        """Regions that together make up a set of possible points. Each one's example lies in no earlier region."""
        roomy, left = points | (self.forest.everything - self.possible), points
        while left:
            point = self.pick(left)
            box = self._box_around(roomy, point)
            yield tuple(self.axes[level].clause(mask) for level, mask in box.items()), self.example(point)
            left -= self.forest.box(box)

    def _box_around(self, points: Diagram, point: Point) -> Box:
        return points.box_around(point, lambda level, mask: self.axes[level].stretch(mask, point[level]))

    def samples(self, count: int) -> Iterator[Example]:
        """Ordinary inputs, the same on every run, for when the sets are too large to work out."""
        choose = random.Random(0).choice
        usual = [
            [cell for price, cells in axis.prices if not price for cell in range(axis.size) if cells >> cell & 1]
            for axis in self.axes
        ]
        return (self.example([choose(cells) for cells in usual]) for _ in range(count))


def _arrange(drafts: Sequence[Draft], used: Mapping[str, Usage]) -> list[FactAxis | EvidenceAxis]:
    """The order of the levels decides how large the diagrams grow.

    The keys of a table, which many conditions read, go first. The rest keep their order in the pack, so that what one
    condition reads stays together. Facts that lie inside one another are neighbours, the outer one first.
    """
    paths = {names_of(path): path for path in used}
    families: dict[str, list[str]] = defaultdict(list)
    members: dict[str, set[str]] = defaultdict(set)
    for names, path in sorted(paths.items(), key=lambda entry: len(entry[0])):
        outer = list(_prefixes(names, paths))
        families[paths[outer[0]] if outer else path].append(path)
        for prefix in outer:
            members[paths[prefix]].add(names[len(prefix)])
    heads = {path: head for head, family in families.items() for path in family}

    items = [item for draft in drafts for item in draft.items]
    keys = [path for path, usage in used.items() if len(usage.items) > max(4, len(items) // 4)]
    mentions = [
        *sorted(keys, key=lambda path: -len(used[path].values)),
        *(each["id"] for draft in drafts for each in draft.evidence if each["required"]),
        *(name for item in items for name in _mentions(item.when)),
    ]
    axes: list[FactAxis | EvidenceAxis] = []
    for name in dict.fromkeys(heads.get(each, each) for each in mentions):
        if name in families:
            axes += [FactAxis(path, used[path], members[path]) for path in families[name]]
        else:
            axes.append(EvidenceAxis(name, shared=all(name in draft.pack.evidence_requirements for draft in drafts)))
    return axes


def _mentions(condition: Condition) -> Iterator[str]:
    """Fact paths and evidence ids, which cannot be taken for each other: an id never starts with a slash."""
    for leaf in leaves(condition):
        if leaf["op"] == "fact":
            yield leaf["path"]
        elif leaf["op"] == "evidence-present":
            yield leaf["evidenceRequirement"]


def _ancestry(axes: Mapping[int, FactAxis]) -> Iterator[tuple[int, dict[int, FactAxis]]]:
    """For each fact's level, the facts that it lies inside."""
    levels = {axis.names: level for level, axis in axes.items()}
    for level, axis in axes.items():
        yield level, {levels[prefix]: axes[levels[prefix]] for prefix in _prefixes(axis.names, levels)}


def _prefixes(names: Names, known: Mapping[Names, object]) -> Iterator[Names]:
    return (names[:length] for length in range(min(len(names), DEFAULT_LIMITS.depth + 1)) if names[:length] in known)
