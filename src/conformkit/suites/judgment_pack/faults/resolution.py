"""Faults in resolution (§8), handoff (§8.1) and the disposition (§8.3)."""

from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from conformkit.audit.faults import Apply, Fault, around, entries
from conformkit.jps import Disposition, Handoff, Reason, pack, program, resolution
from conformkit.jps.conditions import Inputs
from conformkit.jps.program import Program
from conformkit.jps.values import Value
from conformkit.suites.judgment_pack.drivers import reference
from conformkit.suites.judgment_pack.observation import Evaluated


def _program(change: Callable[[Program, Inputs], Program]) -> Apply:
    return around(pack, "resolve", lambda resolve, compiled, inputs: resolve(change(compiled, inputs), inputs))


def _conclusion(change: Callable[[Program, set[str], set[Reason]], tuple[set[str], set[Reason]]]) -> Apply:
    return around(
        resolution, "conclude", lambda conclude, compiled, *found: conclude(compiled, *change(compiled, *found))
    )


def _first_rule_wins(compiled: Program, inputs: Inputs) -> Program:
    later = [rule for rule in compiled.rules if rule.test(inputs)][1:]
    return replace(compiled, rules=[rule for rule in compiled.rules if rule not in later])


def _first_force_wins(compiled: Program, inputs: Inputs) -> Program:
    later = [each for each in compiled.exceptions if each.effect == "force-outcome" and each.test(inputs)][1:]
    return replace(compiled, exceptions=[each for each in compiled.exceptions if each not in later])


def _agreement_conflicts(apply: Callable[..., set[str]], compiled: Program, inputs: Inputs, *rest: Any) -> set[str]:
    reasons, suppressed = rest
    if sum(rule.test(inputs) is True for rule in compiled.rules if rule.id not in suppressed) > 1:
        reasons.add(Reason.CONFLICT)
    return apply(compiled, inputs, reasons, suppressed)


def _force_outweighs(apply: Callable[..., Any], compiled: Program, inputs: Inputs, reasons: set[Reason]) -> Any:
    forced, suppressed = apply(compiled, inputs, reasons)
    if forced:
        reasons.clear()
    return forced, suppressed


def _stop_at_evidence(apply: Callable[..., Any], compiled: Program, inputs: Inputs, reasons: set[Reason]) -> Any:
    return (set(), set()) if reasons else apply(compiled, inputs, reasons)


def _all_evidence_required(required: Callable[[Value], Value], document: Value) -> Value:
    return required(
        {"evidenceRequirements": [e | {"required": True} for e in document.get("evidenceRequirements", ())]}
    )


def _triggered_by_all(handoff: Callable[..., Handoff], reasons: tuple[Reason, ...], triggers: Any) -> Handoff:
    return Handoff("requested", reasons) if handoff(reasons, triggers).triggered_by else Handoff("none")


def _unconfigured_dropped(handoff: Callable[..., Handoff], reasons: tuple[Reason, ...], triggers: Any) -> Handoff:
    return handoff(reasons, triggers) if triggers else Handoff("none")


def _direct_request_alone(handoff: Callable[..., Handoff], reasons: tuple[Reason, ...], triggers: Any) -> Handoff:
    return handoff(reasons, () if Reason.EXCEPTION_ESCALATION in reasons else triggers)


def _fallback_for_any_reason(conclude: Callable[..., Disposition], compiled: Program, *found: Any) -> Disposition:
    concluded = conclude(compiled, *found)
    return conclude(compiled, set(), set()) if compiled.fallback and not concluded.outcome_id else concluded


def _null_outcome(evaluate: Callable[..., Evaluated], task: Any) -> Evaluated:
    answer = evaluate(task)
    return Evaluated({"outcomeId": None} | answer.disposition) if isinstance(answer.disposition, dict) else answer


def _reasons_reversed(evaluate: Callable[..., Evaluated], task: Any) -> Evaluated:
    answer = evaluate(task)
    given = answer.disposition
    return Evaluated(given | {"reasons": given["reasons"][::-1]}) if isinstance(given, dict) else answer


FAULTS = (
    Fault("first-rule-wins", "Breaks a conflict between rules by their order.", _program(_first_rule_wins)),
    Fault("first-force-wins", "Breaks a conflict between forced outcomes by their order.", _program(_first_force_wins)),
    Fault(
        "agreeing-rules-conflict",
        "Finds a conflict in two true rules with one outcome.",
        around(resolution, "apply_rules", _agreement_conflicts),
    ),
    Fault("fallback-ignored", "Answers no-match despite a fallback.", _program(lambda p, _: replace(p, fallback=None))),
    Fault(
        "fallback-for-any-reason",
        "Turns an unresolved result into the fallback.",
        around(resolution, "conclude", _fallback_for_any_reason),
    ),
    Fault(
        "unknown-applicability-applies",
        "Goes on when applicability is unknown.",
        _program(lambda p, _: replace(p, applicability=lambda inputs: p.applicability(inputs) is not False)),
    ),
    Fault(
        "unknown-evidence-passes",
        "Goes on when required evidence is unknown.",
        entries(resolution.EVIDENCE_REASONS, {None: ()}),
    ),
    Fault(
        "optional-evidence-required",
        "Requires all evidence.",
        around(program, "required_evidence", _all_evidence_required),
    ),
    Fault(
        "evidence-stops-exceptions",
        "Does not inspect exceptions once evidence is lacking.",
        around(resolution, "apply_exceptions", _stop_at_evidence),
    ),
    Fault(
        "suppression-ignored",
        "Evaluates suppressed rules.",
        around(resolution, "apply_rules", lambda apply, *arguments: apply(*arguments[:-1], set())),
    ),
    Fault(
        "force-outweighs-blockers",
        "Gives a forced outcome despite lacking evidence, an unknown or an escalation.",
        around(resolution, "apply_exceptions", _force_outweighs),
    ),
    Fault(
        "unknown-exception-ignored",
        "Ignores `onUnknown: escalate` on an exception.",
        _program(lambda p, _: replace(p, exceptions=[replace(e, escalates_unknown=False) for e in p.exceptions])),
    ),
    Fault(
        "unknown-rule-always-escalates",
        "Ignores `onUnknown: ignore` on a rule.",
        _program(lambda p, _: replace(p, rules=[replace(rule, escalates_unknown=True) for rule in p.rules])),
    ),
    Fault(
        "true-rule-outweighs-unknown",
        "Gives a true rule's outcome although another rule escalates an unknown.",
        around(
            resolution,
            "apply_rules",
            lambda apply, p, inputs, reasons, *rest: apply(p, inputs, set(), *rest) or apply(p, inputs, reasons, *rest),
        ),
    ),
    Fault(
        "unknown-hides-conflict",
        "Does not record a conflict beside another reason.",
        _conclusion(lambda _, outcomes, reasons: (set() if reasons else outcomes, reasons)),
    ),
    Fault(
        "triggered-by-every-reason",
        "Lists every reason as a trigger.",
        around(resolution, "handoff", _triggered_by_all),
    ),
    Fault(
        "direct-request-needs-target",
        "Drops a direct request when the pack has no `escalation`.",
        around(resolution, "handoff", _unconfigured_dropped),
    ),
    Fault(
        "direct-request-hides-triggers",
        "Lists no other trigger beside a direct request.",
        around(resolution, "handoff", _direct_request_alone),
    ),
    Fault(
        "outcome-id-null",
        "Writes `outcomeId: null` where it must be absent.",
        around(reference, "evaluate", _null_outcome),
    ),
    Fault("reasons-unsorted", "Writes the reasons in another order.", around(reference, "evaluate", _reasons_reversed)),
)
