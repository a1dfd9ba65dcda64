"""One invocation of a graph, as a step makes it."""

import asyncio
import math
from collections.abc import Awaitable
from itertools import product
from typing import Any

from conformkit.suites.openarmature.areas.observers.channels import DrainSummary
from conformkit.suites.openarmature.plan.steps import Invoke
from conformkit.suites.openarmature.player.graphs import compile_graph, given
from conformkit.suites.openarmature.player.stage import Stage


async def invoke(step: Invoke, stage: Stage) -> None:
    """Run the graph, and record how it ended."""
    if step.graph:
        stage.graph = compile_graph(step.graph, stage)
    state = initial_state(step, stage)
    options = given(step, "metadata", "invocation_id", "correlation_id", "session_id", "label", "signal_payload")
    if step.resume is not None:
        if (resumed := stage.invocation_id(step.resume)) is None:
            # A made-up id would be refused with the very category that the case may expect for another reason.
            stage.note_error(LookupError("No earlier invocation ended as the one to resume should have."))
            return
        options["resume_invocation"] = resumed
    options = await with_observers(options, stage)
    try:
        result = await stage.graph.run(state, **options)
    except Exception as error:
        stage.note_error(error)
    else:
        _note_result(result, stage)
    if step.drain:
        stage.record["drain"] = await timed_drain(stage.graph.drain(timeout=step.drain.timeout_seconds))
    if step.invalid_timeouts:
        stage.record["timeouts_refused"] = await _timeouts_refused(stage)


async def with_observers(options: dict[str, Any], stage: Stage) -> dict[str, Any]:
    """The keyword arguments of an invocation, as the parts amend them."""
    options = {"observers": [], **options}
    for part in stage.parts:
        await part.before_invocation(options)
    return options


def initial_state(step: Invoke, stage: Stage) -> Any:
    cls, checkpoints = stage.graph.state_cls, stage.plan.checkpoints
    if step.state is None:
        return cls.model_construct()  # The engine ignores it, so required fields may stay unset.
    if checkpoints and checkpoints.runtime_version is not None:
        cls = type("RuntimeState", (cls,), {"schema_version": checkpoints.runtime_version})
    if step.invalid_state:
        return cls.model_construct(**step.state)
    try:
        return cls(**step.state)
    except ValueError as error:
        faults = [f"`{'.'.join(map(str, each['loc']))}`: {each['msg']}" for each in getattr(error, "errors", list)()]
        stage.refuse(f"`initial_state` does not fit the state's fields. {'; '.join(faults) or error}.")


async def delete_from(store: Any, kind: str, stage: Stage) -> None:
    """Make the current step's deletions from the store of this kind."""
    step = stage.plan.steps[stage.index]
    for deletion in step.deletions if isinstance(step, Invoke) else ():
        if deletion.store == kind:
            try:
                await store.delete(deletion.id)
            except Exception as error:
                stage.note_error(error)


async def timed_drain(draining: Awaitable[Any]) -> DrainSummary:
    clock = asyncio.get_running_loop().time
    began = clock()
    summary = await draining
    return {
        "timeout_reached": summary.timeout_reached,
        "undelivered_count": summary.undelivered_count,
        "elapsed_seconds": round(clock() - began, 6),
    }


async def _timeouts_refused(stage: Stage) -> dict[str, list[str]]:
    """Nothing is left to wait for, so that a drain which takes the timeout returns."""
    await stage.graph.drain()
    drains = {"drain": (), "drain_events_for": (stage.record.get("invocation_id", "unknown"),)}
    refused: dict[str, list[str]] = {name: [] for name in drains}
    for (name, arguments), (label, timeout) in product(drains.items(), {"negative": -1.0, "nan": math.nan}.items()):
        drain = getattr(stage.graph, name)
        try:
            await drain(*arguments, timeout=timeout)
        except Exception:
            refused[name].append(label)
    return refused


def _note_result(result: Any, stage: Stage) -> None:
    """A suspended invocation's own fields, such as its descriptor, go to the `suspension` channel."""
    fields = stage.plain(result)
    stage.record |= {"outcome": result.outcome, "state": fields.pop("state")}
    if "invocation_id" in fields:
        stage.record["invocation_id"] = result.invocation_id
    if result.outcome == "suspended":
        stage.record["suspension"] = fields
