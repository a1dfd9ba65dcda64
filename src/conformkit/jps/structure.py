"""Structural conformance (§3.2): the shape of a pack, under each version and ceiling profile."""

import re
from collections.abc import Sequence
from functools import cache, partial

from msgspec.structs import replace

from conformkit.jps import formats, shapes
from conformkit.jps.diagnostics import Fault
from conformkit.jps.document import ANNOTATIONS
from conformkit.jps.pointers import is_pointer
from conformkit.jps.shapes import Shape, String, Text, anything, boolean, fault, mapping, one_of, record, tagged
from conformkit.jps.values import Value, describe
from conformkit.jps.versions import CEILINGS, FULL_READER, PROFILES, Ceilings, Reader, Version

LOCAL_ID = String(
    "LOCAL-ID", 'a lower-case id such as "manual-review"', re.compile(r"[a-z][a-z0-9]*(?:-[a-z0-9]+)*").fullmatch
)
EXTENSION_NAME = String(
    "EXTENSION-NAME",
    'a reverse-domain name such as "com.example.policy", outside "org.judgmentpack."',
    re.compile(r"(?!org\.judgmentpack\.)[a-z][a-z0-9]*(?:\.[a-z][a-z0-9-]*)+").fullmatch,
)
_VERSION = String(
    "PACK-VERSION", 'a version such as "1.0.0"', re.compile(r"(?:(?:0|[1-9][0-9]*)\.){2}(?:0|[1-9][0-9]*)").fullmatch
)
_URI = String("FORMAT-URI", "an absolute URI", formats.is_uri)
_DATE = String("FORMAT-DATE", 'a date such as "2026-01-31"', formats.is_date)
_DATE_TIME = String("FORMAT-DATE-TIME", 'a date and time such as "2026-01-31T09:30:00Z"', formats.is_date_time)
_DECIMAL = String("DECIMAL-OPERAND", 'a decimal in a string, such as "1000.50"', formats.is_decimal)
_FACT_PATH = String("FACT-PATH", 'a JSON Pointer such as "/invoice/total"', is_pointer)
_EXTENSIONS = mapping(EXTENSION_NAME, anything)
_ON_UNKNOWN = one_of("ignore", "escalate")
_TRIGGER = one_of("not-applicable", "missing-required-evidence", "unknown", "conflict", "no-match")

_EFFECT_TARGETS = {"suppress-rule": "targetRule", "force-outcome": "outcome", "escalate": None}
"""The member that each effect of an exception takes (§6.6)."""


def check(pack: Value, reader: Reader = FULL_READER) -> Sequence[Fault]:
    """The structural faults of a pack, under the version and the profile that it declares."""
    root = pack if type(pack) is dict else {}
    profile = root["profile"] if root.get("profile") in PROFILES else "base"
    return _pack_shape(reader.selectors, reader.version_for(root.get("specVersion")), profile)(pack)


@cache
def _pack_shape(selectors: tuple[str, ...], version: Version, profile: str) -> Shape:
    return _Grammar(version, CEILINGS[profile]).pack(selectors)


class _Grammar:
    """Builds the shapes of one version under one profile. Each public method gives that of one Core object."""

    def __init__(self, version: Version, ceilings: Ceilings) -> None:
        self._version = version
        self._ceilings = ceilings
        self._text = shapes.text if version.has_draft_codes else Text("MIN-LENGTH")
        self._array = partial(shapes.array, repeats_at_item=version.has_draft_codes)
        self._id = self._string(LOCAL_ID)
        self._references = self._array(self._id)
        self._condition = self.condition()

    def pack(self, selectors: tuple[str, ...]) -> Shape:
        text, array = self._text, self._array
        required: dict[str, Shape] = {
            "specVersion": one_of(*selectors, code="SPEC-VERSION"),
            "id": self._string(_URI),
            "version": self._string(_VERSION),
            "title": text,
            "decision": record({"intent": text, "question": text}, {"extensions": _EXTENSIONS}),
            "outcomes": array(self.outcome(), least=2),
            "rules": array(self.rule(), least=1),
        }
        optional: dict[str, Shape] = {
            "description": text,
            "applicability": self._condition,
            "evidenceRequirements": array(self.evidence_requirement()),
            "sources": array(self.source()),
            "exceptions": array(self.exception()),
            "fallbackOutcome": self._id,
            "escalation": self.escalation(),
            "metadata": self.metadata(),
            "extensions": self.annotated_extensions(),
        }
        if self._version.has_profiles:
            optional["profile"] = one_of(*PROFILES)
        if self._version.has_value_sets:
            optional["valueSets"] = array(self.value_set(), most=self._ceilings.value_sets)
        return record(required, optional)

    def condition(self) -> Shape:
        forms: dict[str, Shape] = {}
        condition = tagged("op", forms)
        junction = record({"op": anything, "conditions": self._filled(condition, "CONDITION-ARITY", unique=False)})
        forms |= {
            "literal": record({"op": anything, "value": boolean}),
            "all": junction,
            "any": junction,
            "not": record({"op": anything, "condition": condition}),
            "fact": self.comparison(),
            "evidence-present": record({"op": anything, "evidenceRequirement": self._id}),
        }
        return condition

    def comparison(self) -> Shape:
        empty_code = "IN-OPERAND" if self._version.has_draft_codes else "COLLECTION-ARITY"
        operands: dict[str, Shape] = {
            "equals": anything,
            "not-equals": anything,
            "greater-than": _DECIMAL,
            "greater-than-or-equal": _DECIMAL,
            "less-than": _DECIMAL,
            "less-than-or-equal": _DECIMAL,
            "in": self._array(anything, least=1, unique=False, type_code="IN-OPERAND", arity_code=empty_code),
        }
        common: dict[str, Shape] = {"op": anything, "path": self._string(_FACT_PATH), "operator": anything}
        inline = tagged("operator", {name: record({**common, "value": each}) for name, each in operands.items()})
        if not self._version.has_value_sets:
            return inline
        referring = {**common, "valueSet": self._id}
        reference = tagged("operator", {name: record(referring, {"value": each}) for name, each in operands.items()})
        return lambda value: [*_misplaced_reference(value), *reference(value)] if "valueSet" in value else inline(value)

    def evidence_requirement(self) -> Shape:
        return record(
            {"id": self._id, "description": self._text, "required": boolean},
            {"kind": one_of("document", "fact", "measurement", "attestation"), "extensions": _EXTENSIONS},
        )

    def source(self) -> Shape:
        text = self._text
        locator = record({"kind": one_of("uri", "repository", "path", "other"), "value": text})
        return record(
            {"id": self._id, "title": text, "locator": locator},
            {
                "publisher": text,
                "publishedAt": self._string(_DATE),
                "citation": record({"location": text, "excerpt": text}),
                "rights": text,
                "extensions": _EXTENSIONS,
            },
        )

    def outcome(self) -> Shape:
        return record(
            {"id": self._id, "label": self._text},
            {"description": self._text, "extensions": self.annotated_extensions()},
        )

    def rule(self) -> Shape:
        return record(
            {
                "id": self._id,
                "description": self._text,
                "when": self._condition,
                "outcome": self._id,
                "onUnknown": _ON_UNKNOWN,
            },
            {
                "evidenceRequirementRefs": self._references,
                "sourceRefs": self._references,
                "rationale": self._text,
                "extensions": self.annotated_extensions(),
            },
        )

    def exception(self) -> Shape:
        members = record(
            {
                "id": self._id,
                "description": self._text,
                "when": self._condition,
                "effect": one_of(*_EFFECT_TARGETS),
                "onUnknown": _ON_UNKNOWN,
            },
            {"targetRule": self._id, "outcome": self._id, "sourceRefs": self._references, "extensions": _EXTENSIONS},
        )
        return lambda value: members(value) or _mismatched_effect(value)

    def escalation(self) -> Shape:
        triggers = self._filled(_TRIGGER, "ESCALATION-TRIGGERS")
        target = record({"kind": one_of("human-role", "queue", "system"), "name": self._text})
        optional: dict[str, Shape] = {"message": self._text, "extensions": _EXTENSIONS}
        if not self._version.has_routes:
            return record({"triggers": triggers, "target": target}, optional)
        route = record({"target": target}, {"triggers": triggers})
        routes = self._array(route, least=1, most=self._ceilings.routes, unique=False)
        members = record({"triggers": triggers}, {"target": target, "routes": routes, **optional})
        return lambda value: members(value) or _misrouted(value)

    def metadata(self) -> Shape:
        text, timestamp = self._text, self._string(_DATE_TIME)
        verdict = one_of("approved", "changes-requested", "rejected")
        review = record({"reviewer": text, "reviewedAt": timestamp, "disposition": verdict}, {"note": text})
        return record(
            {},
            {
                "authors": self._array(text, least=1),
                "createdAt": timestamp,
                "license": text,
                "requiredExtensions": self._array(self._string(EXTENSION_NAME)),
                "reviews": self._array(review, unique=False),
                "extensions": _EXTENSIONS,
            },
        )

    def value_set(self) -> Shape:
        extensions = record({}, {ANNOTATIONS: self.annotations()})
        entry = record({"value": anything}, {"description": self._text, "extensions": extensions})
        entries = self._array(entry, least=1, most=self._ceilings.entries, unique=False)
        return record({"id": self._id, "entries": entries}, {"description": self._text})

    def annotated_extensions(self) -> Shape:
        """The `extensions` of the pack, an outcome or a rule, which alone may hold annotations beside other names."""
        if not self._version.has_annotations:
            return _EXTENSIONS
        return mapping(EXTENSION_NAME, anything, defined={ANNOTATIONS: self.annotations()})

    def annotations(self) -> Shape:
        ceilings = self._ceilings
        label = partial(_label, self._text, ceilings.string_length)
        labels = self._array(label, least=1, most=ceilings.annotation_strings)
        return mapping(
            lambda key: [*LOCAL_ID(key), *_too_long(key, ceilings.key_length)],
            lambda value: labels(value) if type(value) is list else label(value),
            least=1,
            most=ceilings.annotation_keys,
        )

    def _string(self, shape: String) -> Shape:
        """After the first corpus, a value that is no string at all has the code `TYPE`, not that of its format."""
        return shape if self._version.has_draft_codes else replace(shape, type_code="TYPE")

    def _filled(self, item: Shape, code: str, *, unique: bool = True) -> Shape:
        """An array with a code of its own for being empty, which the first corpus also uses for being no array."""
        type_code = code if self._version.has_draft_codes else "TYPE"
        return self._array(item, least=1, unique=unique, type_code=type_code, arity_code=code)


def _misplaced_reference(comparison: Value) -> list[Fault]:
    """§7.4: `valueSet` stands in place of `value`, and only with `in`."""
    faults = []
    if "value" in comparison:
        faults.append(fault("VALUE-SET-REFERENCE", 'a condition takes "value" or "valueSet", not both'))
    if (operator := comparison.get("operator", "in")) != "in":
        message = f'"valueSet" goes only with the operator "in", found {describe(operator)}'
        faults.append(fault("VALUE-SET-REFERENCE", message).under("operator"))
    return faults


def _mismatched_effect(exception: Value) -> list[Fault]:
    effect = exception["effect"]
    return [
        fault("EXCEPTION-SHAPE", f'"{effect}" {"takes no" if name in exception else "needs"} "{name}"').under(name)
        for name in ("targetRule", "outcome")
        if (name in exception) != (name == _EFFECT_TARGETS[effect])
    ]


def _misrouted(escalation: Value) -> list[Fault]:
    """§6.7: there is a target or there are routes, and a route narrows the escalation's triggers."""
    faults = []
    if ("target" in escalation) == ("routes" in escalation):
        found = "both" if "target" in escalation else "neither"
        faults.append(fault("ONEOF", f'an escalation takes either "target" or "routes", found {found}'))
    for index, route in enumerate(escalation.get("routes", ())):
        if strays := [each for each in route.get("triggers", ()) if each not in escalation["triggers"]]:
            message = f'the escalation\'s own "triggers" lack {", ".join(map(describe, strays))}'
            faults.append(fault("NOT", message).under("routes", index, "triggers"))
    return faults


def _label(text: Shape, longest: int, value: Value) -> Sequence[Fault]:
    """One string of an annotation (§9.2)."""
    if faults := text(value):
        return faults
    flaw = formats.label_flaw(value)
    return [*_too_long(value, longest), *([fault("NOT", f"an annotation may not {flaw}")] if flaw else ())]


def _too_long(string: str, longest: int) -> list[Fault]:
    if len(string) <= longest:
        return []
    return [fault("MAX-LENGTH", f"expected at most {longest} characters, found {len(string)}")]
