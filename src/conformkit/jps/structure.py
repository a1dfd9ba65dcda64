"""Structural conformance (§3.2): the shape of a pack."""

import re
from collections.abc import Sequence

from conformkit.jps import formats
from conformkit.jps.diagnostics import Fault
from conformkit.jps.pointers import is_pointer
from conformkit.jps.shapes import Shape, String, anything, array, boolean, fault, mapping, one_of, record, tagged, text
from conformkit.jps.values import Value

SPEC_VERSION = "0.2.0-draft"

LOCAL_ID = String(
    "LOCAL-ID", 'a lower-case id such as "manual-review"', re.compile(r"[a-z][a-z0-9]*(?:-[a-z0-9]+)*").fullmatch
)
_VERSION = String(
    "PACK-VERSION", 'a version such as "1.0.0"', re.compile(r"(?:(?:0|[1-9][0-9]*)\.){2}(?:0|[1-9][0-9]*)").fullmatch
)
EXTENSION_NAME = String(
    "EXTENSION-NAME",
    'a reverse-domain name such as "com.example.policy", outside "org.judgmentpack."',
    re.compile(r"(?!org\.judgmentpack\.)[a-z][a-z0-9]*(?:\.[a-z][a-z0-9-]*)+").fullmatch,
)
_URI = String("FORMAT-URI", "an absolute URI", formats.is_uri)
_DATE = String("FORMAT-DATE", 'a date such as "2026-01-31"', formats.is_date)
_DATE_TIME = String("FORMAT-DATE-TIME", 'a date and time such as "2026-01-31T09:30:00Z"', formats.is_date_time)
_DECIMAL = String("DECIMAL-OPERAND", 'a decimal in a string, such as "1000.50"', formats.is_decimal)
_FACT_PATH = String("FACT-PATH", 'a JSON Pointer such as "/invoice/total"', is_pointer)
_EXTENSIONS = mapping(EXTENSION_NAME, anything)
_REFERENCES = array(LOCAL_ID)
_ON_UNKNOWN = one_of("ignore", "escalate")

_FORMS: dict[str, Shape] = {}
_CONDITION = tagged("op", _FORMS)
_OPERANDS: dict[str, Shape] = {
    "equals": anything,
    "not-equals": anything,
    "greater-than": _DECIMAL,
    "greater-than-or-equal": _DECIMAL,
    "less-than": _DECIMAL,
    "less-than-or-equal": _DECIMAL,
    "in": array(anything, least=1, unique=False, code="IN-OPERAND"),
}
_FACT = {
    operator: record({"op": anything, "path": _FACT_PATH, "operator": anything, "value": operand})
    for operator, operand in _OPERANDS.items()
}
_JUNCTION = record({"op": anything, "conditions": array(_CONDITION, least=1, unique=False, code="CONDITION-ARITY")})
_FORMS |= {
    "literal": record({"op": anything, "value": boolean}),
    "all": _JUNCTION,
    "any": _JUNCTION,
    "not": record({"op": anything, "condition": _CONDITION}),
    "fact": tagged("operator", _FACT),
    "evidence-present": record({"op": anything, "evidenceRequirement": LOCAL_ID}),
}

_EVIDENCE_REQUIREMENT = record(
    {"id": LOCAL_ID, "description": text, "required": boolean},
    {"kind": one_of("document", "fact", "measurement", "attestation"), "extensions": _EXTENSIONS},
)
_SOURCE = record(
    {
        "id": LOCAL_ID,
        "title": text,
        "locator": record({"kind": one_of("uri", "repository", "path", "other"), "value": text}),
    },
    {
        "publisher": text,
        "publishedAt": _DATE,
        "citation": record({"location": text, "excerpt": text}),
        "rights": text,
        "extensions": _EXTENSIONS,
    },
)
_OUTCOME = record({"id": LOCAL_ID, "label": text}, {"description": text, "extensions": _EXTENSIONS})
_RULE = record(
    {"id": LOCAL_ID, "description": text, "when": _CONDITION, "outcome": LOCAL_ID, "onUnknown": _ON_UNKNOWN},
    {"evidenceRequirementRefs": _REFERENCES, "sourceRefs": _REFERENCES, "rationale": text, "extensions": _EXTENSIONS},
)

EFFECT_TARGETS = {"suppress-rule": "targetRule", "force-outcome": "outcome", "escalate": None}
"""The member that each effect of an exception takes (§6.6)."""

_EXCEPTION_MEMBERS = record(
    {
        "id": LOCAL_ID,
        "description": text,
        "when": _CONDITION,
        "effect": one_of(*EFFECT_TARGETS),
        "onUnknown": _ON_UNKNOWN,
    },
    {"targetRule": LOCAL_ID, "outcome": LOCAL_ID, "sourceRefs": _REFERENCES, "extensions": _EXTENSIONS},
)


def _exception(value: Value) -> Sequence[Fault]:
    if faults := _EXCEPTION_MEMBERS(value):
        return faults
    effect = value["effect"]
    return [
        fault("EXCEPTION-SHAPE", f'"{effect}" {"takes no" if name in value else "needs"} "{name}"').under(name)
        for name in ("targetRule", "outcome")
        if (name in value) != (name == EFFECT_TARGETS[effect])
    ]


_TRIGGER = one_of("not-applicable", "missing-required-evidence", "unknown", "conflict", "no-match")
_ESCALATION = record(
    {
        "triggers": array(_TRIGGER, least=1, code="ESCALATION-TRIGGERS"),
        "target": record({"kind": one_of("human-role", "queue", "system"), "name": text}),
    },
    {"message": text, "extensions": _EXTENSIONS},
)
_REVIEW = record(
    {"reviewer": text, "reviewedAt": _DATE_TIME, "disposition": one_of("approved", "changes-requested", "rejected")},
    {"note": text},
)
_METADATA = record(
    {},
    {
        "authors": array(text, least=1),
        "createdAt": _DATE_TIME,
        "license": text,
        "requiredExtensions": array(EXTENSION_NAME),
        "reviews": array(_REVIEW, unique=False),
        "extensions": _EXTENSIONS,
    },
)

check = record(
    {
        "specVersion": one_of(SPEC_VERSION, code="SPEC-VERSION"),
        "id": _URI,
        "version": _VERSION,
        "title": text,
        "decision": record({"intent": text, "question": text}, {"extensions": _EXTENSIONS}),
        "outcomes": array(_OUTCOME, least=2),
        "rules": array(_RULE, least=1),
    },
    {
        "description": text,
        "applicability": _CONDITION,
        "evidenceRequirements": array(_EVIDENCE_REQUIREMENT),
        "sources": array(_SOURCE),
        "exceptions": array(_exception),
        "fallbackOutcome": LOCAL_ID,
        "escalation": _ESCALATION,
        "metadata": _METADATA,
        "extensions": _EXTENSIONS,
    },
)
