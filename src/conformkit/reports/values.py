"""An expected and an observed value, laid out to be read side by side."""

from difflib import SequenceMatcher
from typing import Any

from msgspec import Struct

from conformkit.reports.text import clip, show_value
from conformkit.runner.results import Failure

_SHOWN_LINES = 400
_SHOWN_CHARACTERS = 2000
_BRANCHES = ("children", "observations")
_DEEPEST_TREE = 40


class Line(Struct, frozen=True):
    text: str
    differs: bool


class Branch(Struct, frozen=True):
    """One span of a tree. `facts` are its other fields, by dotted name."""

    name: str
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
    return (
        _side("expected", failure.expected, expected, {left for left, _ in alike}),
        _side("observed", failure.observed, observed, {right for _, right in alike}),
    )


def _side(title: str, value: Any, lines: list[str], alike: set[int]) -> Side:
    spans = value if isinstance(value, list) else [value]
    is_tree = _are_spans(spans) and any(key in span for span in spans for key in (*_BRANCHES, "attributes"))
    tree = [_branch(span, _DEEPEST_TREE) for span in spans] if is_tree else []
    return Side(title, tree, [Line(line, number not in alike) for number, line in enumerate(lines)])


def _lines(value: Any) -> list[str]:
    lines = [clip(line, _SHOWN_CHARACTERS) for line in show_value(value, indent=2).split("\n")]
    hidden = len(lines) - _SHOWN_LINES
    return [*lines[:_SHOWN_LINES], f"... ({hidden:,} more lines)"] if hidden > 0 else lines


def _are_spans(items: Any) -> bool:
    return isinstance(items, list) and all(isinstance(item, dict) and "name" in item for item in items)


def _branch(span: dict[str, Any], depth: int) -> Branch:
    facts: dict[str, Any] = {}
    children: list[Branch] = []
    for key, value in span.items():
        if key in _BRANCHES and depth and _are_spans(value):
            children += (_branch(child, depth - 1) for child in value)
        elif isinstance(value, dict):
            facts |= {name if key == "attributes" else f"{key}.{name}": member for name, member in value.items()}
        elif key != "name":
            facts[key] = value
    shown = {name: clip(show_value(fact), _SHOWN_CHARACTERS) for name, fact in facts.items()}
    return Branch(str(span["name"]), shown, children)
