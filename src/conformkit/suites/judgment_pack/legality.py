"""What the spec says of a row's expectation, read from its inputs without evaluating anything."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, Literal

import msgspec
from msgspec import UNSET, Struct, UnsetType

from conformkit.jps import Diagnostic, ErrorClass, EvaluationError, Kind, Layer, Reason, admission, carrier, semantics
from conformkit.jps.conditions import Inputs, compile_condition
from conformkit.jps.evaluation_form import evaluation_form
from conformkit.jps.limits import DEFAULT_LIMITS
from conformkit.jps.overlaps import find_overlaps
from conformkit.jps.validation import locate, read_pack
from conformkit.jps.values import Value
from conformkit.suites.judgment_pack.edition import Edition
from conformkit.suites.judgment_pack.judge import ExpectedDocument
from conformkit.suites.judgment_pack.scenario import Evaluate, Scenario

ADMISSION_CLASSES = frozenset(ErrorClass) - {ErrorClass.RESOURCE_EXHAUSTION}


class _Target(Struct, forbid_unknown_fields=True):
    kind: str
    name: str


class _Handoff(Struct, forbid_unknown_fields=True, rename="camel"):
    state: Literal["none", "requested"]
    triggered_by: list[Reason] | UnsetType = UNSET
    routes: list[_Target] | UnsetType = UNSET


class _Disposition(Struct, forbid_unknown_fields=True, rename="camel"):
    kind: Kind
    reasons: list[Reason]
    handoff: _Handoff
    outcome_id: str | UnsetType = UNSET


def admitted_pack(scenario: Evaluate) -> Value:
    """Raises the `EvaluationError` that the preflight of §8.2 meets first."""
    edition = Edition(scenario.version)
    pack = admission.admit_pack(scenario.pack, DEFAULT_LIMITS, edition.reader)
    admission.admit_document("facts", scenario.facts, DEFAULT_LIMITS, edition.core)
    declared = {requirement["id"] for requirement in pack.get("evidenceRequirements", ())}
    admission.admit_evidence(scenario.evidence, declared, DEFAULT_LIMITS, edition.core)
    admission.require_extensions(semantics.required_extensions(pack), scenario.supported_extensions)
    return pack


def is_portable(refusal: EvaluationError) -> bool:
    """A limit is one implementation's own (§10), so a refusal for it says nothing about the row."""
    return all(diagnostic.code != "JPS-CARRIER-LIMIT" for diagnostic in refusal.diagnostics)


def pack_faults(task: Scenario) -> list[Diagnostic]:
    """Every reason why the task's pack does not conform.

    An evaluation does not tell the layer that refused it, so there the semantic layer counts wherever it can be read.
    """
    pack, edition = task.pack, Edition(task.version)
    document, validation = read_pack(pack, DEFAULT_LIMITS, edition.reader)
    faults = {diagnostic.pointer: diagnostic for diagnostic in validation.diagnostics}
    if validation.layer is Layer.STRUCTURAL and isinstance(task, Evaluate):
        with suppress(LookupError, TypeError, AttributeError):  # The structure is too broken to follow.
            faults = {each.pointer: each for each in locate(semantics.check(document, edition.core), pack)} | faults
    return list(faults.values())


def advisory_faults(expected: ExpectedDocument, task: Scenario) -> Iterator[str]:
    """Each way in which the advisories that a conforming document is said to give are not those of §3.3.1."""
    pack = admission.admit_pack(task.pack, DEFAULT_LIMITS, Edition(task.version).reader)
    form = evaluation_form(pack)
    found = [overlap.as_json() for overlap in find_overlaps(pack, form)]
    if failures := expected.judge({"result": "valid", "layer": "semantic", "advisories": found}).failures:
        for failure in failures:
            yield f"{failure.message or 'the overlaps'} should be {msgspec.json.encode(failure.observed).decode()}"
        return
    tests = {rule["id"]: compile_condition(rule["when"]) for rule in form["rules"]}
    for advisory in (each for each in expected.advisories or () if each.witness_facts is not None):
        witness = Inputs(carrier.read(msgspec.json.encode(advisory.witness_facts), DEFAULT_LIMITS), {})
        for rule in (each for each in advisory.rules if not tests[each.id](witness)):
            yield f"`witnessFacts` does not make the rule {rule.id} true"


# What a pack must have for an evaluation of it to retain each reason.
_PRECONDITIONS: dict[Reason, tuple[str, Callable[[Value], bool]]] = {
    Reason.NOT_APPLICABLE: ("an `applicability`", lambda pack: "applicability" in pack),
    Reason.MISSING_REQUIRED_EVIDENCE: (
        "required evidence",
        lambda pack: any(each["required"] for each in pack.get("evidenceRequirements", ())),
    ),
    Reason.NO_MATCH: ("no `fallbackOutcome`", lambda pack: "fallbackOutcome" not in pack),
    Reason.EXCEPTION_ESCALATION: (
        "an `escalate` exception",
        lambda pack: any(each["effect"] == "escalate" for each in pack.get("exceptions", ())),
    ),
}


def disposition_faults(written: dict[str, Any], pack: Value) -> Iterator[str]:
    """Each way in which a disposition is not one that §8.3 allows for this pack."""
    try:
        disposition = msgspec.convert(written, _Disposition)
    except msgspec.ValidationError as error:
        yield str(error)
        return
    yield from _outcome_faults(disposition, pack)
    yield from _reason_faults(disposition, pack)
    yield from _handoff_faults(disposition, pack)


def _outcome_faults(disposition: _Disposition, pack: Value) -> Iterator[str]:
    if (disposition.kind is Kind.OUTCOME) != (disposition.outcome_id is not UNSET):
        yield "`outcomeId` is present exactly when `kind` is outcome"
    elif disposition.outcome_id not in (UNSET, *(outcome["id"] for outcome in pack["outcomes"])):
        yield f"the pack declares no outcome `{disposition.outcome_id}`"


def _reason_faults(disposition: _Disposition, pack: Value) -> Iterator[str]:
    kind, reasons = disposition.kind, disposition.reasons
    if reasons != sorted(set(reasons)):
        yield "`reasons` is sorted, without repeats"
    if (kind is Kind.OUTCOME) == bool(reasons):
        yield "`reasons` is empty exactly when `kind` is outcome"
    if (kind is Kind.NOT_APPLICABLE) != (Reason.NOT_APPLICABLE in reasons):
        yield "the reason not-applicable goes with the kind not-applicable, and with no other"
    for reason in sorted(_PRECONDITIONS.keys() & reasons):
        wanted, holds = _PRECONDITIONS[reason]
        if not holds(pack):
            yield f"the reason {reason} needs a pack with {wanted}"
        if reason in (Reason.NOT_APPLICABLE, Reason.NO_MATCH) and len(set(reasons)) > 1:
            yield f"the reason {reason} is never retained beside another"


def _handoff_faults(disposition: _Disposition, pack: Value) -> Iterator[str]:
    escalation, reasons = pack.get("escalation", {}), set(disposition.reasons)
    triggered = sorted(reasons.intersection([*escalation.get("triggers", ()), Reason.EXCEPTION_ESCALATION]), key=str)
    due = _Handoff("requested", triggered) if triggered else _Handoff("none")
    if "routes" in escalation:
        selected = (route for route in escalation["routes"] if reasons.intersection(route.get("triggers", reasons)))
        targets = [_Target(**route["target"]) for route in selected]
        due = _Handoff("requested", triggered, targets) if triggered and targets else _Handoff("none", routes=[])
    if disposition.handoff != due:
        yield f"with these reasons and the pack's escalation, `handoff` is {msgspec.json.encode(due).decode()}"
