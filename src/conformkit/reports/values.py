"""An expected and an observed value, laid out to be read side by side."""

from collections import defaultdict, deque
from collections.abc import Collection
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import Any, Literal, TypeAlias

from msgspec import Struct

from conformkit.reports.text import around_difference, clip, show_value
from conformkit.runner.results import Failure

_SHOWN_LINES = 400
_LEADING_LINES = 5
_SHOWN_CHARACTERS = 2000
_BRANCHES = ("children", "observations")
_SPAN_KEYS = (*_BRANCHES, "attributes", "status")
_DEEPEST_TREE = 40

Span: TypeAlias = dict[str, Any]


class Line(Struct, frozen=True):
    """One line of a value's JSON. It `differs` if the other side lacks it, or if it holds what is forbidden."""

    text: str
    differs: bool


class Branch(Struct, frozen=True):
    """One span of a tree. `facts` are its other fields, by dotted name. It `differs` if the other tree lacks it."""

    name: str
    differs: bool
    facts: dict[str, str]
    children: list["Branch"]


class Side(Struct, frozen=True):
    """A value as a tree of spans if it is one, and otherwise as lines of JSON."""

    kind: Literal["expected", "observed"]
    title: str
    tree: list[Branch]
    lines: list[Line]


def contrast(failure: Failure) -> tuple[Side, Side]:
    """The two sides of a failure. Of a long value, each shows the part around the first difference."""
    expected, observed = (show_value(value, indent=2).split("\n") for value in (failure.expected, failure.observed))
    if failure.forbids:
        forbidden = [Line(clip(line, _SHOWN_CHARACTERS), False) for line in expected[:_SHOWN_LINES]]
        return Side("expected", "must be absent", [], forbidden), Side(
            "observed", "observed", [], _offending(failure, observed)
        )
    left, right = _side_by_side(expected, observed)
    wanted, seen = _spans(failure.expected), _spans(failure.observed)
    return (
        Side("expected", "expected", _tree(wanted, seen, _DEEPEST_TREE), left),
        Side("observed", "observed", _tree(seen, wanted, _DEEPEST_TREE), right),
    )


def _side_by_side(expected: list[str], observed: list[str]) -> tuple[list[Line], list[Line]]:
    bare = [[line.rstrip(",") for line in lines] for lines in (expected, observed)]
    pairs = enumerate(zip_longest(*bare))
    shown = _window(next((number for number, (one, other) in pairs if one != other), 0), max(map(len, bare)))
    left: list[Line] = []
    right: list[Line] = []
    for kind, *bounds in SequenceMatcher(None, bare[0][shown], bare[1][shown]).get_opcodes():
        ones, others = expected[shown][bounds[0] : bounds[1]], observed[shown][bounds[2] : bounds[3]]
        for one, other in zip_longest(ones, others):
            texts = around_difference(one or "", other or "", _SHOWN_CHARACTERS)
            left += [] if one is None else [Line(texts[0], kind != "equal")]
            right += [] if other is None else [Line(texts[1], kind != "equal")]
    return _framed(left, shown, len(expected)), _framed(right, shown, len(observed))


def _offending(failure: Failure, lines: list[str]) -> list[Line]:
    """The observed lines, with those marked that hold the forbidden key, item or text."""
    written = show_value(failure.expected)
    if isinstance(failure.observed, str):
        found = max(lines[0].find(written[1:-1]), 0)
        return [Line(around_difference(lines[0], lines[0][:found], _SHOWN_CHARACTERS)[0], True)]
    top = f"  {written}: " if isinstance(failure.observed, dict) else f"  {written},"
    hits = [number for number, line in enumerate(lines) if f"{line},".startswith(top)]
    shown = _window(min(hits, default=0), len(lines))
    kept = [
        Line(clip(line, _SHOWN_CHARACTERS), number in hits) for number, line in enumerate(lines[shown], shown.start)
    ]
    return _framed(kept, shown, len(lines))


def _window(first: int, length: int) -> slice:
    """The lines to show: all, or those from a little before the one that matters."""
    start = 0 if length <= _SHOWN_LINES else max(first - _LEADING_LINES, 0)
    return slice(start, start + _SHOWN_LINES)


def _framed(lines: list[Line], shown: slice, length: int) -> list[Line]:
    before = [Line(f"({shown.start:,} lines) ...", False)] if shown.start else []
    after = [Line(f"... ({length - shown.stop:,} more lines)", False)] if length > shown.stop else []
    return [*before, *lines, *after]


def _spans(value: Any) -> list[Span]:
    """The value as the roots of a tree, or nothing if it is none."""
    roots = value if isinstance(value, list) else [value]
    return roots if _are_spans(roots) and any(key in span for span in roots for key in _SPAN_KEYS) else []


def _are_spans(items: Any) -> bool:
    return isinstance(items, list) and all(isinstance(item, dict) and "name" in item for item in items)


def _children(span: Span) -> dict[str, list[Span]]:
    return {key: span[key] for key in _BRANCHES if _are_spans(span.get(key))}


def _tree(spans: list[Span], others: list[Span], depth: int) -> list[Branch]:
    """Each span is set against the first of its name among `others` that is not yet taken."""
    namesakes = defaultdict[str, deque[Span]](deque)
    for other in others:
        namesakes[str(other["name"])].append(other)
    return [_branch(span, left.popleft() if (left := namesakes[str(span["name"])]) else {}, depth) for span in spans]


def _branch(span: Span, other: Span, depth: int) -> Branch:
    below = _children(span) if depth else {}
    children = [child for key in below for child in _tree(below[key], _children(other).get(key, []), depth - 1)]
    theirs = _facts(other, below)
    shown = {
        name: around_difference(fact, theirs.get(name, ""), _SHOWN_CHARACTERS)[0]
        for name, fact in _facts(span, below).items()
    }
    return Branch(str(span["name"]), not other, shown, children)


def _facts(span: Span, below: Collection[str]) -> dict[str, str]:
    facts: dict[str, object] = {}
    for key, value in span.items():
        if isinstance(value, dict):
            facts |= {name if key == "attributes" else f"{key}.{name}": member for name, member in value.items()}
        elif key != "name" and key not in below:
            facts[key] = value
    return {name: show_value(fact) for name, fact in facts.items()}
