"""Small packs and manifests for tests."""

import json

from conformkit import jps
from conformkit.suites import BUILTIN

BUILTIN_ROWS = BUILTIN / "judgment-pack"
EXTENSION = "com.example.policy"
REQUIRES_EXTENSION = {"extensions": {EXTENSION: 1}, "metadata": {"requiredExtensions": [EXTENSION]}}
YES = {"kind": "outcome", "outcomeId": "yes", "reasons": [], "handoff": {"state": "none"}}


def fact(path="/a", operator="equals", value=1):
    return {"op": "fact", "path": path, "operator": operator, "value": value}


def rule(name="r", when=None, outcome="yes", on_unknown="escalate"):
    return {"id": name, "description": "d", "when": when or fact(), "outcome": outcome, "onUnknown": on_unknown}


def pack(when=None, **members):
    """It answers `yes` when the condition is true, `no` when it is false, and is unresolved otherwise."""
    return {
        "specVersion": "0.2.0-draft",
        "id": "urn:example:pack",
        "version": "1.0.0",
        "title": "t",
        "decision": {"intent": "i", "question": "q"},
        "outcomes": [{"id": "yes", "label": "Yes"}, {"id": "no", "label": "No"}],
        "evidenceRequirements": [{"id": "form", "description": "d", "required": False}],
        "rules": [rule(when=when)],
        "fallbackOutcome": "no",
    } | members


def all_of(*conditions):
    return {"op": "all", "conditions": list(conditions)}


def without_fallback(*conditions, **members):
    """A rule for each condition, which all answer `yes`."""
    document = pack(**{"rules": [rule(f"r{index}", when) for index, when in enumerate(conditions)]} | members)
    del document["fallbackOutcome"]
    return document


def answer(*inputs, **options):
    """The outcome, the reasons or the error class, as one word."""
    try:
        disposition = jps.evaluate(*inputs, **options)
    except jps.EvaluationError as error:
        return error.error_class
    return disposition.outcome_id or "+".join(disposition.reasons)


def write_json(file, document):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps(document, indent=2), encoding="utf-8")
    return file


def edit_json(file, change):
    document = json.loads(file.read_bytes())
    change(document)
    return write_json(file, document)


def row(**members):
    """A row that passes. A member given as `...` is left out."""
    whole = {"id": "one", "pack": "packs/p.json", "facts": {"a": 1}, "expectedDisposition": YES} | members
    return {name: member for name, member in whole.items() if member is not ...}


def error_row(error_class, **members):
    return row(expectedDisposition=..., expectedErrorClass=error_class, **members)


def write_manifest(folder, *rows, with_pack=None, **header):
    write_json(folder / "packs/p.json", with_pack or pack())
    return write_json(folder / "cases.json", {**header, "cases": rows})


def copy_corpus(shared, folder, name="judgment-pack"):
    """A writable copy of the public corpora. Returns its evaluation folder."""
    source = shared / "suites" / name / "conformance"
    for file in filter(lambda each: each.is_file(), source.rglob("*")):
        copy = folder / file.relative_to(source)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(file.read_bytes())
    return folder / "evaluation"
