"""The resolution model (§8) and handoff (§8.1)."""

from collections.abc import Set

from conformkit.jps.conditions import Inputs, Truth
from conformkit.jps.disposition import Disposition, Handoff, Kind, Reason
from conformkit.jps.errors import ErrorClass, EvaluationError
from conformkit.jps.program import Part, Program

_NO_HANDOFF = Handoff("none")

EVIDENCE_REASONS: dict[Truth, tuple[Reason, ...]] = {
    True: (),
    False: (Reason.MISSING_REQUIRED_EVIDENCE,),
    None: (Reason.UNKNOWN,),
}


def resolve(program: Program, inputs: Inputs) -> Disposition:
    afford(program, "applicability")
    applicable = program.applicability(inputs)
    if applicable is None:
        return without_outcome(program, {Reason.UNKNOWN})
    if not applicable:
        return without_outcome(program, {Reason.NOT_APPLICABLE})

    afford(program, "evidence")
    reasons = set(EVIDENCE_REASONS[program.required_evidence(inputs)])
    outcomes, suppressed = apply_exceptions(program, inputs, reasons)
    if not (reasons or outcomes):
        outcomes = apply_rules(program, inputs, reasons, suppressed)
    return conclude(program, outcomes, reasons)


def afford(program: Program, part: Part) -> None:
    if part in program.overruns:
        raise EvaluationError(ErrorClass.RESOURCE_EXHAUSTION, f"at the {part} stage, {program.overruns[part]}")


def apply_exceptions(program: Program, inputs: Inputs, reasons: set[Reason]) -> tuple[set[str], set[str]]:
    """Steps 3 and 4: the forced outcomes and the suppressed rules. What blocks a result is added to `reasons`."""
    afford(program, "exception")
    forced: set[str] = set()
    suppressed: set[str] = set()
    for exception in program.exceptions:
        truth = exception.test(inputs)
        if truth is None and exception.escalates_unknown:
            reasons.add(Reason.UNKNOWN)
        elif truth and exception.effect == "escalate":
            reasons.add(Reason.EXCEPTION_ESCALATION)
        elif truth:
            (forced if exception.effect == "force-outcome" else suppressed).add(exception.target)
    return forced, suppressed


def apply_rules(program: Program, inputs: Inputs, reasons: set[Reason], suppressed: Set[str]) -> set[str]:
    """Steps 6 and 7: the candidate outcomes. What blocks a result is added to `reasons`."""
    afford(program, "rule")
    candidates = set()
    for rule in program.rules:
        if rule.id not in suppressed:
            truth = rule.test(inputs)
            if truth:
                candidates.add(rule.outcome)
            elif truth is None and rule.escalates_unknown:
                reasons.add(Reason.UNKNOWN)
    return candidates


def conclude(program: Program, outcomes: set[str], reasons: set[Reason]) -> Disposition:
    """Steps 5 and 8 to 10. A conflict is never tie-broken, and any reason blocks the fallback too."""
    if len(outcomes) > 1:
        reasons.add(Reason.CONFLICT)
    if reasons:
        return without_outcome(program, reasons)
    outcome = outcomes.pop() if outcomes else program.fallback
    if outcome is None:
        return without_outcome(program, {Reason.NO_MATCH})
    return Disposition(kind=Kind.OUTCOME, outcome_id=outcome, reasons=(), handoff=_NO_HANDOFF)


def without_outcome(program: Program, reasons: Set[Reason]) -> Disposition:
    kind = Kind.NOT_APPLICABLE if Reason.NOT_APPLICABLE in reasons else Kind.UNRESOLVED
    retained = tuple(sorted(reasons))
    return Disposition(kind=kind, reasons=retained, handoff=handoff(retained, program.triggers))


def handoff(reasons: tuple[Reason, ...], triggers: Set[str]) -> Handoff:
    """An exception's escalation is a direct request, whatever the triggers are."""
    triggered = [reason for reason in reasons if reason in triggers or reason is Reason.EXCEPTION_ESCALATION]
    return Handoff("requested", tuple(triggered)) if triggered else _NO_HANDOFF
