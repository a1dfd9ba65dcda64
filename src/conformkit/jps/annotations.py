"""The labels that an author puts on a pack's items (§9.2), and how they may be shown to a person (§10).

A label is untrusted text. It is always shown quoted and in printable ASCII, with JSON's escapes for the rest. So it
cannot act on a terminal, start a formula, reorder the text around it, or pass for another label that looks the same.
"""

import json
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Literal, TypeAlias

from msgspec import Struct

from conformkit.jps.document import ANNOTATIONS, EntryItem, OutcomeItem, PackDocument, RuleItem

ItemKind: TypeAlias = Literal["pack", "outcome", "rule", "entry"]
Labels: TypeAlias = Mapping[str, tuple[str, ...]]

_FILTERED_KINDS: dict[ItemKind, str] = {"outcome": "outcomes", "rule": "rules", "entry": "value-set entries"}


class Annotations(Struct, frozen=True):
    """The labels of one item: the pack itself, an outcome, a rule, or an entry of a value set.

    `id` is the item's own, or for an entry its set's. `labels` holds each key's strings exactly, in document order, and
    is for programs. `str()` gives the form to show to a person; a web page must still escape it for HTML.
    """

    kind: ItemKind
    id: str
    pointer: str
    labels: Labels

    def __str__(self) -> str:
        return "; ".join(f"{key} = {_shown(strings, ', ')}" for key, strings in self.labels.items())


class FilteredView(Struct, frozen=True):
    """The outcomes, rules and entries that have certain labels. It is not a pack, and cannot be evaluated.

    Whoever shows `items` must show `notice` with them: it names the filter, and counts what was left out.
    """

    items: tuple[Annotations, ...]
    notice: str


def read_annotations(pack: PackDocument) -> Iterator[Annotations]:
    """Every item that could have labels, whether or not it does. No item inherits any."""
    yield Annotations("pack", pack["id"], "", _labels(pack))
    for index, outcome in enumerate(pack["outcomes"]):
        yield Annotations("outcome", outcome["id"], f"/outcomes/{index}", _labels(outcome))
    for index, rule in enumerate(pack["rules"]):
        yield Annotations("rule", rule["id"], f"/rules/{index}", _labels(rule))
    for index, value_set in enumerate(pack.get("valueSets", ())):
        for position, entry in enumerate(value_set["entries"]):
            yield Annotations("entry", value_set["id"], f"/valueSets/{index}/entries/{position}", _labels(entry))


def filtered_view(pack: PackDocument, wanted: Mapping[str, str | Collection[str]]) -> FilteredView:
    """Keep the items that have, for every wanted key, at least one of its wanted strings."""
    choices = {key: _as_tuple(strings) for key, strings in wanted.items()}
    if not choices or not all(choices.values()):
        raise ValueError("a filter needs at least one key, and at least one string for each key")
    items = [item for item in read_annotations(pack) if item.kind in _FILTERED_KINDS]
    kept = tuple(item for item in items if _matches(item.labels, choices))
    held, shown = Counter(item.kind for item in items), Counter(item.kind for item in kept)
    terms = " and ".join(f"{json.dumps(key)} = {_shown(strings, ' or ')}" for key, strings in choices.items())
    counts = ", ".join(f"{shown[kind]} of {held[kind]} {name}" for kind, name in _FILTERED_KINDS.items() if held[kind])
    return FilteredView(kept, f"Filtered by the author's labels {terms}: showing {counts}.")


def _labels(owner: PackDocument | OutcomeItem | RuleItem | EntryItem) -> Labels:
    written = owner.get("extensions", {}).get(ANNOTATIONS, {})
    return {key: _as_tuple(strings) for key, strings in written.items()}


def _as_tuple(strings: str | Collection[str]) -> tuple[str, ...]:
    return (strings,) if isinstance(strings, str) else tuple(strings)


def _matches(labels: Labels, choices: Labels) -> bool:
    return all(any(string in strings for string in labels.get(key, ())) for key, strings in choices.items())


def _shown(strings: Sequence[str], separator: str) -> str:
    return separator.join(map(json.dumps, strings))
