"""Faults in what came with 0.5.0: value sets (§6.9), annotations (§9.2) and the evaluation form (§8.5)."""

from collections.abc import Callable
from functools import partial
from typing import Any

from msgspec.structs import replace

from conformkit.audit.faults import Apply, Fault, around
from conformkit.jps import formats, pack, semantics, structure
from conformkit.jps.document import ANNOTATIONS
from conformkit.jps.values import Value
from conformkit.jps.versions import Version
from conformkit.suites.judgment_pack.faults.documents import overlooking

_fault = partial(Fault, since="0.5.0")


def _entries(choose: Callable[[Value, list[Value]], list[Value]]) -> Apply:
    """`choose` gets one set and all of them, and returns the entries that a reference to it stands for."""

    def wrong(form_of: Callable[[Value], Value], written: Value) -> Value:
        sets = written.get("valueSets", [])
        return form_of(written | {"valueSets": [each | {"entries": choose(each, sets)} for each in sets]})

    return around(pack, "evaluation_form", wrong)


def _nested(own: Value, sets: list[Value]) -> list[Value]:
    named = [each for each in sets if {"value": {"valueSet": each["id"]}} in own["entries"]]
    return [entry for each in (own, *named) for entry in each["entries"]]


def _label_as_fallback(form_of: Callable[[Value], Value], written: Value) -> Value:
    labels = written.get("extensions", {}).get(ANNOTATIONS, {}).values()
    named = [outcome["id"] for outcome in written["outcomes"] if outcome["id"] in labels]
    return form_of({"fallbackOutcome": named[0], **written} if named else written)


def _counting_data(check: Callable[..., Any], written: Value, version: Version) -> Any:
    return check(written, replace(version, counts_extensions_in_data=True))


def _annotations_unchecked(check: Callable[..., Any], *arguments: Any) -> Any:
    return [each for each in check(*arguments) if ANNOTATIONS not in each.path]


FAULTS = (
    _fault(
        "first-set-always", "Resolves every reference to the first set.", _entries(lambda _, sets: sets[0]["entries"])
    ),
    _fault(
        "first-entry-only", "Compares a fact with a set's first entry.", _entries(lambda own, _: own["entries"][:1])
    ),
    _fault("sets-nest", "Expands an entry that resembles a reference.", _entries(_nested)),
    _fault(
        "reference-beside-value",
        "Admits a reference beside a value, or with any operator.",
        overlooking(structure, "VALUE-SET-REFERENCE"),
    ),
    _fault(
        "label-names-a-fallback",
        "Takes a label of the pack that spells an outcome for the fallback.",
        around(pack, "evaluation_form", _label_as_fallback),
    ),
    _fault(
        "annotations-unchecked",
        "Skips the shape of annotations, since they are optional.",
        around(structure, "check", _annotations_unchecked),
    ),
    _fault(
        "invisible-labels-accepted",
        "Admits a label with an invisible character, or with white space at an end.",
        around(formats, "label_flaw", lambda *_: None),
    ),
    _fault(
        "extensions-in-data-count",
        "Lets a member named `extensions` inside data satisfy a required extension.",
        around(semantics, "missing_extension_values", _counting_data),
    ),
)
