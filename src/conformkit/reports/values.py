"""An expected and an observed value, laid out to be read side by side."""

from collections import defaultdict, deque
from difflib import SequenceMatcher
from typing import Any, TypeAlias

from msgspec import Struct

from conformkit.reports.text import clip, show_value
from conformkit.runner.results import Failure

_SHOWN_LINES = 400
_SHOWN_CHARACTERS = 2000
_BRANCHES = ("children", "observations")
_SPAN_KEYS = (*_BRANCHES, "attributes", "status")
_DEEPEST_TREE = 40

Span: TypeAlias = dict[str, Any]


class Line(Struct, frozen=True):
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

    title: str
    tree: list[Branch]
    lines: list[Line]


def contrast(failure: Failure) -> tuple[Side, Side]:
    expected, observed = _lines(failure.expected), _lines(failure.observed)
    blocks = SequenceMatcher(None, [line.rstrip(",") for line in expected], [line.rstrip(",") for line in observed])
    alike = [(block.a + step, block.b + step) for block in blocks.get_matching_blocks() for step in range(block.size)]
    wanted, seen = _spans(failure.expected), _spans(failure.observed)
    return (
        Side("expected", _tree(wanted, seen, _DEEPEST_TREE), _marked(expected, {left for left, _ in alike})),
        Side("observed", _tree(seen, wanted, _DEEPEST_TREE), _marked(observed, {right for _, right in alike})),
    )


def _marked(lines: list[str], alike: set[int]) -> list[Line]:
    return [Line(line, number not in alike) for number, line in enumerate(lines)]


def _lines(value: Any) -> list[str]:
    lines = [clip(line, _SHOWN_CHARACTERS) for line in show_value(value, indent=2).split("\n")]
    hidden = len(lines) - _SHOWN_LINES
    return [*lines[:_SHOWN_LINES], f"... ({hidden:,} more lines)"] if hidden > 0 else lines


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
    facts: dict[str, Any] = {}
    for key, value in span.items():
        if isinstance(value, dict):
            facts |= {name if key == "attributes" else f"{key}.{name}": member for name, member in value.items()}
        elif key != "name" and key not in below:
            facts[key] = value
    shown = {name: clip(show_value(fact), _SHOWN_CHARACTERS) for name, fact in facts.items()}
    return Branch(str(span["name"]), not other, shown, children)
