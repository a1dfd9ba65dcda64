"""Lowering a step that invokes a graph (§5.7)."""

from conformkit.suites.openarmature.areas.graphs import directives as written
from conformkit.suites.openarmature.lowering.draft import Draft, StepSite, refuse
from conformkit.suites.openarmature.lowering.graphs import outermost_site
from conformkit.suites.openarmature.plan.graphs import Graph
from conformkit.suites.openarmature.plan.steps import Drain, Invoke
from conformkit.suites.openarmature.scenario import RESUME

_ARGUMENTS = {
    "caller_metadata": "metadata",
    "caller_invocation_id": "invocation_id",
    "caller_correlation_id": "correlation_id",
    "correlation_id": "correlation_id",
    "session_id": "session_id",
    "signal_payload": "signal_payload",
}
READS = (*_ARGUMENTS, "initial_state", "resume_invocation", "drain")


def invocation_of(site: StepSite, graph: Graph | None = None) -> Invoke:
    """An invocation of the case's graph, or of one that is the step's own."""
    args, draft = site.args, site.draft
    if graph is None and draft.plan.graph is None:
        refuse("The case invokes a graph, but has no `nodes`.")
    ignores_state = resumes(site) and "initial_state" not in site.own
    step = Invoke(None if ignores_state else args.values.get("initial_state", {}), graph)
    if step.state:
        fields = {} if graph else outermost_site(draft).schema.fields
        if faults := [f"`{name}`: Extra inputs are not permitted" for name in step.state if name not in fields]:
            refuse(f"`initial_state` does not fit the state's fields. {'; '.join(faults)}.")
        step.invalid_state = any(written.ill_typed(step.state, fields))
    for name, value in args.among(*_ARGUMENTS).items():
        setattr(step, _ARGUMENTS[name], value)
    if (resumed := args.get("resume_invocation", str)) is not None:
        step.resume = site.invocation(resumed)
    if drain := args.get("drain", written.Drain):
        step.drain = Drain(drain.timeout_seconds)
        draft.record("drain")
    for amend in draft.rules.invocations:
        amend(step, site)
    return step


def resumes(site: StepSite) -> bool:
    """Whether the step goes on with an earlier invocation."""
    return site.written.kind == RESUME or "resume_invocation" in site.args


def first_run(draft: Draft) -> list[int]:
    """The index of the step that is the case's first run, unless the case begins by resuming."""
    return [0] if draft.scenario.steps and not resumes(StepSite(draft, 0)) else []
