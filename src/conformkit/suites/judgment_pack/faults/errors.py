"""Faults in admitting the inputs (§8.2) and in reporting errors (§8.4)."""

import json
from collections.abc import Callable, Sequence, Set
from contextlib import suppress
from functools import partial
from itertools import permutations
from typing import Any, TypeAlias

from msgspec.structs import replace

from conformkit.audit.faults import Apply, Fault, around
from conformkit.jps import ErrorClass, EvaluationError, admission, semantics
from conformkit.jps.limits import DEFAULT_LIMITS
from conformkit.suites.judgment_pack.drivers import reference
from conformkit.suites.judgment_pack.edition import Edition
from conformkit.suites.judgment_pack.observation import Evaluated, Refusal
from conformkit.suites.judgment_pack.scenario import Evaluate

_Evaluator: TypeAlias = Callable[[Evaluate], Evaluated]

_UNRESOLVED = {"kind": "unresolved", "reasons": ["unknown"], "handoff": {"state": "none"}}


def _evaluator(wrong: Callable[[_Evaluator, Evaluate], Evaluated]) -> Apply:
    return around(reference, "evaluate", wrong)


def _check_pack(task: Evaluate) -> None:
    admission.admit_pack(task.pack, DEFAULT_LIMITS, Edition(task.version).reader)


def _check_inputs(task: Evaluate) -> None:
    core = Edition(task.version).core
    admission.admit_document("facts", task.facts, DEFAULT_LIMITS, core)
    declared = {each["id"] for each in json.loads(task.pack).get("evidenceRequirements", ())}
    admission.admit_evidence(task.evidence, declared, DEFAULT_LIMITS, core)


def _check_extensions(task: Evaluate) -> None:
    admission.require_extensions(semantics.required_extensions(json.loads(task.pack)), task.supported_extensions)


_CHECKS = {"pack": _check_pack, "input": _check_inputs, "extension": _check_extensions}


def _in_order(order: Sequence[str], evaluate: _Evaluator, task: Evaluate) -> Evaluated:
    for name in order:
        try:
            with suppress(ValueError, LookupError, TypeError, AttributeError):  # The pack is too broken to consult.
                _CHECKS[name](task)
        except EvaluationError as error:
            return Evaluated(error=Refusal(error.error_class.value, error.phase))
    return evaluate(task)


def _wrong_order(order: Sequence[str]) -> Fault:
    description = f"Reports the first fault in the order {', '.join(order)}."
    return Fault(f"precedence-{'-'.join(order)}", description, _evaluator(partial(_in_order, order)))


def _ahead_of_evidence(outraces: Callable[[Evaluated], object]) -> Apply:
    """Give an answer that should have waited for the evidence and the extensions to be admitted."""

    def wrong(evaluate: _Evaluator, task: Evaluate) -> Evaluated:
        with around(admission, "require_extensions", lambda *_: None)():
            early = evaluate(replace(task, evidence=None))
        return early if outraces(early) else evaluate(task)

    return _evaluator(wrong)


def _is_not_applicable(answer: Evaluated) -> bool:
    return not answer.error and isinstance(answer.disposition, dict) and answer.disposition["kind"] == "not-applicable"


def _is_exhausted(answer: Evaluated) -> bool:
    return answer.error is not None and answer.error.error_class == ErrorClass.RESOURCE_EXHAUSTION


def _on_error(wrong: Callable[[Refusal], Evaluated]) -> Apply:
    return _evaluator(lambda evaluate, task: wrong(error) if (error := (answer := evaluate(task)).error) else answer)


def _relabelled(true_class: ErrorClass, reported: ErrorClass) -> Apply:
    names = {true_class.value: reported.value}
    return _on_error(
        lambda error: Evaluated(error=replace(error, error_class=names.get(error.error_class, error.error_class)))
    )


def _lenient_evidence(mend: Callable[[Any, Set[str]], Any]) -> Apply:
    """`mend` gets the parsed evidence and the declared ids, and returns the evidence to go on with."""

    def wrong(admit: Callable[..., Any], evidence: bytes | None, declared: Set[str], *rules: Any) -> Any:
        if evidence is None:
            return admit(None, declared, *rules)
        admission.admit_document("evidence", evidence, *rules)
        return admit(json.dumps(mend(json.loads(evidence), declared)), declared, *rules)

    return around(admission, "admit_evidence", wrong)


def _declared_only(states: Any, declared: Set[str]) -> Any:
    return {name: states[name] for name in declared & states.keys()} if isinstance(states, dict) else states


def _known_states_only(states: Any, declared: Set[str]) -> Any:
    if not isinstance(states, dict):
        return states
    return {name: state if state in ("present", "absent") else "unknown" for name, state in states.items()}


def _unreadable_as_empty(admit: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return admit(*arguments)
    except EvaluationError:
        return {}


FAULTS = (
    *(_wrong_order(order) for order in permutations(_CHECKS) if order != tuple(_CHECKS)),
    Fault(
        "precedence-exhaustion-first",
        "Reaches its work limit before it has admitted the evidence and the extensions.",
        _ahead_of_evidence(_is_exhausted),
    ),
    Fault(
        "applicability-before-admission",
        "Answers not-applicable before it has admitted the evidence and the extensions.",
        _ahead_of_evidence(_is_not_applicable),
    ),
    Fault(
        "error-as-unresolved", "Answers unresolved in place of an error.", _on_error(lambda _: Evaluated(_UNRESOLVED))
    ),
    Fault(
        "disposition-beside-error",
        "Reports the right error, and a disposition with it.",
        _on_error(lambda error: Evaluated(_UNRESOLVED, error)),
    ),
    Fault(
        "exhaustion-as-malformed-input",
        "Reports its work limit as malformed-input.",
        _relabelled(ErrorClass.RESOURCE_EXHAUSTION, ErrorClass.MALFORMED_INPUT),
    ),
    Fault(
        "extension-as-nonconforming-pack",
        "Reports an unsupported extension as pack-not-conformant.",
        _relabelled(ErrorClass.UNSUPPORTED_REQUIRED_EXTENSION, ErrorClass.PACK_NOT_CONFORMANT),
    ),
    Fault(
        "work-limit-ignored",
        "Evaluates to the end whatever its work limit is.",
        _evaluator(lambda evaluate, task: evaluate(replace(task, work_budget=None))),
    ),
    Fault(
        "required-extension-ignored",
        "Evaluates a pack whose required extension it does not support.",
        around(admission, "require_extensions", lambda *_: None),
    ),
    Fault(
        "supported-extension-refused",
        "Refuses to evaluate with any required extension, supported or not.",
        _evaluator(lambda evaluate, task: evaluate(replace(task, supported_extensions=()))),
    ),
    Fault(
        "undeclared-evidence-ignored",
        "Drops evidence that the pack does not declare.",
        _lenient_evidence(_declared_only),
    ),
    Fault(
        "invalid-evidence-state-unknown",
        "Reads a misspelt evidence state as unknown.",
        _lenient_evidence(_known_states_only),
    ),
    Fault(
        "null-evidence-omitted",
        "Takes an evidence document of null for an omitted one.",
        _lenient_evidence(lambda states, _: {} if states is None else states),
    ),
    Fault(
        "unreadable-input-empty",
        "Takes facts or evidence that are not JSON for an empty object.",
        around(admission, "admit_document", _unreadable_as_empty),
    ),
)
