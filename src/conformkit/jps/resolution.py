"""The resolution model (§8) and handoff (§8.1)."""

from collections.abc import Sequence, Set

from conformkit.jps.conditions import Inputs, Truth
from conformkit.jps.disposition import Disposition, Handoff, Kind, Reason
from conformkit.jps.errors import ErrorClass, EvaluationError
from conformkit.jps.escalation import Route
from conformkit.jps.program import Part, Program

_NO_HANDOFF = Handoff("none")
_NO_ROUTE = Handoff("none", routes=())

EVIDENCE_REASONS: dict[Truth, tuple[Reason, ...]] = {
    True: (),
    False: (Reason.MISSING_REQUIRED_EVIDENCE,),
    None: (Reason.UNKNOWN,),
}


def resolve(program: Program, inputs: Inputs) -> Disposition:
    """Go through the steps of §8. Raises `EvaluationError` on reaching a stage that is past a limit."""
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
    """Stop here if this stage would pass a limit (§10)."""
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
    for rule in program.shortlist(inputs, suppressed) if program.shortlist else program.rules:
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
    unrequested = _NO_HANDOFF if program.routes is None else _NO_ROUTE
    return Disposition(kind=Kind.OUTCOME, outcome_id=outcome, reasons=(), handoff=unrequested)


def without_outcome(program: Program, reasons: Set[Reason]) -> Disposition:
    """The disposition for one or more reasons, with the handoff that the pack requests for them."""
    kind = Kind.NOT_APPLICABLE if Reason.NOT_APPLICABLE in reasons else Kind.UNRESOLVED
    retained = tuple(sorted(reasons))
    request = handoff(retained, program.triggers)
    if program.routes is not None:
        request = routed(request, reasons, program.routes)
    return Disposition(kind=kind, reasons=retained, handoff=request)


def handoff(reasons: tuple[Reason, ...], triggers: Set[str]) -> Handoff:
    """An exception's escalation is a direct request, whatever the triggers are."""
    triggered = [reason for reason in reasons if reason in triggers or reason is Reason.EXCEPTION_ESCALATION]
    return Handoff("requested", tuple(triggered)) if triggered else _NO_HANDOFF


def routed(request: Handoff, reasons: Set[Reason], routes: Sequence[Route]) -> Handoff:
    """A request goes to every route that admits one of the reasons. If no route does, there is no request."""
    targets = tuple(each.target for each in routes if each.triggers is None or not reasons.isdisjoint(each.triggers))
    return Handoff("requested", request.triggered_by, targets) if request.triggered_by and targets else _NO_ROUTE
