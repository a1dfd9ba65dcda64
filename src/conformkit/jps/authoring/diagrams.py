"""Decision diagrams: functions of many variables, held as graphs whose equal parts are shared.

Each variable has a *level*, and a finite number of *cells* that it may be in. A *mask* has a bit for each cell, and a
*point* gives a cell for each level. Nothing here recurses, since a pack may read thousands of facts.
"""

import sys
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Any, TypeAlias

Point: TypeAlias = Sequence[int]
Box: TypeAlias = dict[int, int]
"""A mask for each of some levels. The others may be in any cell."""

_Edges: TypeAlias = tuple[tuple[int, "Diagram"], ...]
_Pair: TypeAlias = tuple["Diagram", "Diagram"]
_Settle: TypeAlias = Callable[["Diagram", "Diagram"], "Diagram | None"]
"""The result for two diagrams, or None if it depends on what lies below them."""

_LEAF = sys.maxsize
_MASKS_A_STEP = 16


class OutOfWork(Exception):
    """The forest has taken all the steps that it was allowed."""


class Forest:
    """The diagrams over one list of variables. Equal diagrams are one object, so `is` compares them."""

    def __init__(self, sizes: Sequence[int]) -> None:
        self.whole = [(1 << size) - 1 for size in sizes]
        self.steps_left = 0
        self._known: dict[Hashable, Diagram] = {}
        self.nothing = self.constant(False)
        self.everything = self.constant(True)

    def spend(self, steps: int) -> None:
        self.steps_left -= steps
        if self.steps_left < 0:
            raise OutOfWork

    def constant(self, value: Hashable) -> "Diagram":
        return self._shared(_LEAF, (), value)

    def cells(self, level: int, mask: int) -> "Diagram":
        """The set of points at which one variable is in a cell of the mask."""
        return self.box({level: mask})

    def box(self, box: Box) -> "Diagram":
        inside = self.everything
        for level, mask in sorted(box.items(), reverse=True):
            inside = self.branch(level, [(mask, inside), (self.whole[level] & ~mask, self.nothing)])
        return inside

    def branch(self, level: int, edges: Iterable[tuple[int, "Diagram"]]) -> "Diagram":
        masks: dict[Diagram, int] = {}
        for mask, child in edges:
            if mask:
                masks[child] = masks.get(child, 0) | mask
        if len(masks) == 1:
            return next(iter(masks))
        return self._shared(level, tuple(sorted(zip(masks.values(), masks, strict=True), key=_widest_first)), None)

    def union(self, sets: Iterable["Diagram"]) -> "Diagram":
        return fold(Diagram.__or__, list(sets) or [self.nothing])

    def intersection(self, sets: Iterable["Diagram"]) -> "Diagram":
        return fold(Diagram.__and__, list(sets) or [self.everything])

    def _shared(self, level: int, edges: _Edges, value: Hashable) -> "Diagram":
        # Python has only 61 hashes for all the masks of one bit, so the key also says where the narrowest lies.
        key = (level, edges, edges[-1][0].bit_length() if edges else value)
        if (diagram := self._known.get(key)) is None:
            diagram = self._known[key] = Diagram(self, level, edges, value)
        return diagram


class Diagram:
    """A value for each point. It is also the set of the points whose value is not False.

    A leaf has the `value`. Any other diagram has `edges`, which lead from each cell of its level to a lower diagram.
    """

    __slots__ = ("edges", "forest", "level", "value")

    def __init__(self, forest: Forest, level: int, edges: _Edges, value: Any) -> None:
        self.forest = forest
        self.level = level
        self.edges = edges
        self.value = value

    def __bool__(self) -> bool:
        return self.value is not False

    def __and__(self, within: "Diagram") -> "Diagram":
        """These values, only within a set."""
        return self._combine(within, _settle_and)

    def __or__(self, other: "Diagram") -> "Diagram":
        """These values, and the other's where there are none."""
        return self._combine(other, _settle_or)

    def __sub__(self, other: "Diagram") -> "Diagram":
        return self._combine(other, _settle_minus)

    def __xor__(self, other: "Diagram") -> "Diagram":
        return (self - other) | (other - self)

    def merge(self, other: "Diagram", join: Callable[[Any, Any], Hashable]) -> "Diagram":
        """Like `|`, but where both have a value, `join` makes one of the two."""

        def settle(left: Diagram, right: Diagram) -> Diagram | None:
            if not (left and right):
                return left or right
            return None if left.edges or right.edges else self.forest.constant(join(left.value, right.value))

        return self._combine(other, settle)

    def at(self, point: Point) -> Any:
        diagram = self
        while diagram.edges:
            diagram = diagram._child(point[diagram.level])
        return diagram.value

    def split(self) -> dict[Any, "Diagram"]:
        """The set of points for each value."""
        forest = self.forest
        sets: dict[Diagram, dict[Any, Diagram]] = {}
        for node in self._bottom_up():
            edges: dict[Any, list[tuple[int, Diagram]]] = {}
            for mask, child in node.edges:
                forest.spend(len(sets[child]))
                for value, below in sets[child].items():
                    edges.setdefault(value, []).append((mask, below))
            sets[node] = {node.value: forest.everything} if node and not node.edges else {}
            for value, found in edges.items():
                rest = forest.whole[node.level] - sum(mask for mask, _ in found)
                sets[node][value] = forest.branch(node.level, [*found, (rest, forest.nothing)])
        return sets[self]

    def bounds(self) -> Box:
        """The smallest box that holds this set, which must not be empty."""
        boxes: dict[Diagram, Box] = {}
        for node in self._bottom_up():
            first, *others = [boxes[child] for _, child in node.edges if child] or [{}]
            box = boxes[node] = dict(first)
            self.forest.spend(len(box) * len(node.edges) // _MASKS_A_STEP)
            for other in others:
                box = boxes[node] = {level: box[level] | other[level] for level in box.keys() & other.keys()}
            if node.edges:
                box[node.level] = sum(mask for mask, child in node.edges if child)
        return {level: mask for level, mask in boxes[self].items() if mask != self.forest.whole[level]}

    def cheapest(self, cost: Callable[[int, int], tuple[int, int]]) -> dict[int, int]:
        """The cells that lead into this set at the least cost. `cost` gives a mask's lowest price, and its cell."""
        best: dict[Diagram, tuple[int, int]] = {}
        for node in self._bottom_up():
            priced = ((cost(node.level, mask), child) for mask, child in node.edges if child)
            best[node] = min(((price + best[child][0], cell) for (price, cell), child in priced), default=(0, 0))
        cells, node = {}, self
        while node.edges:
            cells[node.level] = best[node][1]
            node = node._child(best[node][1])
        return cells

    def box_around(self, point: Point, trim: Callable[[int, int], int]) -> Box:
        """A box in this set that holds the point, widened level by level as far as `trim` lets each mask go."""
        holds: dict[Diagram, bool] = {}
        nodes = self._bottom_up()
        for node in nodes:
            holds[node] = holds[node._child(point[node.level])] if node.edges else bool(node)
        box, entered = {}, {self}
        while nodes[-1].edges:
            level = nodes[-1].level
            edges: list[tuple[int, Diagram]] = []
            while nodes[-1].level == level:
                edges += node.edges if (node := nodes.pop()) in entered else ()
            allowed = self.forest.whole[level]
            for mask, child in edges:
                allowed &= -1 if holds[child] else ~mask
            if allowed != self.forest.whole[level]:
                allowed = box[level] = trim(level, allowed)
            entered.update(child for mask, child in edges if mask & allowed)
        return box

    def _child(self, cell: int) -> "Diagram":
        return next(child for mask, child in self.edges if mask >> cell & 1)

    def _bottom_up(self) -> list["Diagram"]:
        nodes, seen = [self], {self}
        for node in nodes:
            self.forest.spend(len(node.edges))
            fresh = [child for _, child in node.edges if child not in seen]
            seen.update(fresh)
            nodes += fresh
        return sorted(nodes, key=lambda node: -node.level)

    def _combine(self, other: "Diagram", settle: _Settle) -> "Diagram":
        """Go down both diagrams together. A pair is met twice: to open it, and to build it once its children are."""
        built: dict[_Pair, Diagram] = {}
        opened: dict[_Pair, list[tuple[int, _Pair]]] = {}
        pending = [(self, other)]
        while pending:
            pair = left, right = pending.pop()
            if pair in opened:
                edges = [(mask, built[below]) for mask, below in opened.pop(pair)]
                built[pair] = self.forest.branch(min(left.level, right.level), edges)
            elif pair not in built:
                if (settled := settle(left, right)) is not None:
                    built[pair] = settled
                else:
                    opened[pair] = list(left._edges_with(right, settle))
                    self.forest.spend(len(opened[pair]))
                    pending += [pair, *(below for _, below in opened[pair])]
        return built[self, other]

    def _edges_with(self, other: "Diagram", settle: _Settle) -> Iterator[tuple[int, _Pair]]:
        """Where each cell of the higher level leads in both diagrams."""
        if self.level < other.level:
            yield from ((mask, (child, other)) for mask, child in self.edges)
        elif self.level > other.level:
            yield from ((mask, (self, child)) for mask, child in other.edges)
        else:
            tried = 0
            for mask, left in self.edges:
                if not left.edges and (settled := settle(left, other)) is not None and not settled.edges:
                    yield mask, (left, other)  # Whatever the other has here, so its edges need not be gone through.
                    continue
                for theirs, right in other.edges:
                    tried += 1
                    if shared := mask & theirs:
                        yield shared, (left, right)
                        if not (mask := mask ^ shared):
                            break
            self.forest.spend(tried // _MASKS_A_STEP)


def fold(join: Callable[[Diagram, Diagram], Diagram], diagrams: list[Diagram]) -> Diagram:
    """Join neighbours, then their results, so that a large diagram is not gone through once for each small one."""
    while len(diagrams) > 1:
        diagrams = [*map(join, diagrams[::2], diagrams[1::2]), *diagrams[len(diagrams) & ~1 :]]
    return diagrams[0]


def _widest_first(edge: tuple[int, Diagram]) -> tuple[int, int]:
    """In a table of rules one edge takes nearly every cell, so a search for a cell mostly ends at the first."""
    return -edge[0].bit_count(), edge[0]


def _settle_and(left: Diagram, right: Diagram) -> Diagram | None:
    if not (left and right):
        return left.forest.nothing
    if left is right or not right.edges:
        return left
    return right if left.value is True else None


def _settle_or(left: Diagram, right: Diagram) -> Diagram | None:
    if not left:
        return right
    return left if left is right or not right or not left.edges else None


def _settle_minus(left: Diagram, right: Diagram) -> Diagram | None:
    if not (left and right):
        return left
    return left.forest.nothing if left is right or not right.edges else None
