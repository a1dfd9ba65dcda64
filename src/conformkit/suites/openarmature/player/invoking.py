"""One invocation of the graph, as a step makes it."""

import asyncio
from collections.abc import Awaitable
from typing import Any

from conformkit.suites.openarmature.areas.graphs.directives import Drain
from conformkit.suites.openarmature.areas.observers.channels import DrainSummary
from conformkit.suites.openarmature.player.stage import Stage

_OPTIONS = {
    "caller_metadata": "metadata",
    "caller_invocation_id": "invocation_id",
    "caller_correlation_id": "correlation_id",
    "correlation_id": "correlation_id",
    "session_id": "session_id",
    "signal_payload": "signal_payload",
}
READS = (*_OPTIONS, "initial_state", "resume_invocation", "drain")


async def invoke(stage: Stage, **overrides: Any) -> None:
    """Run the graph with the step's directives, and record how it ended. `overrides` are further keyword arguments."""
    if stage.graph is None:
        stage.refuse("The case invokes a graph, but has no `nodes`.")
    state, options = _initial_state(stage), _options(stage) | overrides
    if options.get("resume_invocation", "") is None:
        # A made-up id would be refused with the very category that the case may expect for another reason.
        stage.note_error(LookupError("No earlier invocation ended as the one to resume should have."))
        return
    try:
        result = await stage.graph.run(state, **options)
    except Exception as error:
        stage.note_error(error)
    else:
        note_result(stage, result)
    if drain := stage.args.get("drain", Drain):
        stage.record["drain"] = await timed_drain(stage.graph.drain(timeout=drain.timeout_seconds))


def _initial_state(stage: Stage) -> Any:
    assert stage.graph is not None
    if stage.resuming and "initial_state" not in stage.scenario.steps[stage.index].args:
        return stage.graph.state_cls.model_construct()  # The engine ignores it, so required fields may stay unset.
    return fresh_state(stage)


def fresh_state(stage: Stage) -> Any:
    assert stage.graph is not None
    cls = stage.graph.state_cls
    for part in list(stage.parts.values()):
        cls = part.state_class(cls)
    try:
        return cls(**stage.args.values.get("initial_state", {}))
    except ValueError as error:
        faults = [f"`{'.'.join(map(str, each['loc']))}`: {each['msg']}" for each in getattr(error, "errors", list)()]
        stage.refuse(f"`initial_state` does not fit the state's fields. {'; '.join(faults) or error}.")


def note_result(stage: Stage, result: Any) -> None:
    """A suspended invocation's own fields, such as its descriptor, go to the `suspension` channel."""
    fields = stage.plain(result)
    stage.record |= {"outcome": result.outcome, "state": fields.pop("state")}
    if "invocation_id" in fields:
        stage.record["invocation_id"] = result.invocation_id
    if result.outcome == "suspended":
        stage.record["suspension"] = fields


async def timed_drain(draining: Awaitable[Any]) -> DrainSummary:
    clock = asyncio.get_running_loop().time
    began = clock()
    summary = await draining
    return {
        "timeout_reached": summary.timeout_reached,
        "undelivered_count": summary.undelivered_count,
        "elapsed_seconds": round(clock() - began, 6),
    }


def _options(stage: Stage) -> dict[str, Any]:
    options: dict[str, Any] = {"observers": []}
    options |= {option: stage.args.values[name] for name, option in _OPTIONS.items() if name in stage.args}
    if (resumed := stage.args.get("resume_invocation", str)) is not None:
        options["resume_invocation"] = stage.invocation_id(resumed)
    for part in list(stage.parts.values()):
        part.invoke_options(options)
    return options
