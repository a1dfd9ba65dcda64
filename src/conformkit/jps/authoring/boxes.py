"""Rules by the boxes that bound them, so that few of their pairs need a closer look."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache

from conformkit.jps.authoring.diagrams import Box, Forest
from conformkit.jps.authoring.draft import Item

_FEW = 2
"""So few candidates are quicker to look at closely than to sift by another fact."""


class RuleBoxes:
    """Each box holds every point at which its rule is true. Inside, a set of rules is a mask with a bit for each."""

    def __init__(self, boxes: Mapping[Item, Box], forest: Forest) -> None:
        self.rules = list(boxes)
        self._boxes = boxes
        self._forest = forest
        self._all = (1 << len(boxes)) - 1
        self._bits = {rule: 1 << index for index, rule in enumerate(boxes)}
        self._by_outcome: dict[str, int] = defaultdict(int)
        self._by_cells: dict[int, dict[int, int]] = defaultdict(lambda: defaultdict(int))
        for rule, box in boxes.items():
            self._by_outcome[rule.outcome] |= self._bits[rule]
            for level, cells in box.items():
                self._by_cells[level][cells] |= self._bits[rule]
        for level, groups in self._by_cells.items():
            groups[forest.whole[level]] = self._all - sum(groups.values())
        self._levels = sorted(self._by_cells)
        self._meeting_and_holding = cache(self._search)

    def later_rivals(self, rule: Item) -> Iterator[Item]:
        """The later rules of another outcome, but for most of those whose boxes miss this one's."""
        rivals = self._all & -2 * self._bits[rule] & ~self._by_outcome[rule.outcome]
        for level, cells in sorted(self._boxes[rule].items()):
            if rivals.bit_count() > _FEW:
                rivals &= self._meeting_and_holding(level, cells)[0]
        return self._members(rivals)

    def possible_covers(self, rule: Item) -> Iterator[Item]:
        """The other rules of the same outcome, but for most of those whose boxes do not hold this one's."""
        covers, box = self._by_outcome[rule.outcome] - self._bits[rule], self._boxes[rule]
        for level in self._levels:
            if covers.bit_count() > _FEW:
                covers &= self._meeting_and_holding(level, box.get(level, self._forest.whole[level]))[1]
        return self._members(covers)

    def _search(self, level: int, cells: int) -> tuple[int, int]:
        """The rules that admit some of these cells, and those that admit them all."""
        groups = self._by_cells[level]
        self._forest.spend(len(groups) // 64)
        meeting = [theirs for theirs in groups if theirs & cells]
        holding = [theirs for theirs in meeting if theirs & cells == cells]
        return sum(groups[theirs] for theirs in meeting), sum(groups[theirs] for theirs in holding)

    def _members(self, rules: int) -> Iterator[Item]:
        while rules:
            yield self.rules[(rules & -rules).bit_length() - 1]
            rules &= rules - 1
