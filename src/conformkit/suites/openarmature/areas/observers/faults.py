"""Faults in node events and in their delivery (graph-engine §6)."""

import asyncio
import dataclasses
import math
from collections.abc import Iterable
from typing import Any

from msgspec.structs import replace

from conformkit.armature import _delivery, _place
from conformkit.armature._delivery import Audience, DeliveryQueue, SubscribedObserver
from conformkit.armature.events import NodeEvent
from conformkit.armature.graph import compiled, draining
from conformkit.armature.graph.execution import Frame
from conformkit.armature.graph.reporting import EventPair
from conformkit.armature.llm import reporting
from conformkit.armature.pipeline import retry
from conformkit.audit.faults import Fault, around
from conformkit.suites.openarmature.areas.observers import play
from conformkit.suites.openarmature.audit.stand_ins import Real, always, skipped, skipped_async, then


def _scoped_first(send: Real, audience: Audience, event: object) -> None:
    send(Audience(audience.queue, audience._scoped, audience._attached), event)


def _inner_first(_: Real, audience: Audience, attached: tuple[SubscribedObserver, ...]) -> Audience:
    return Audience(audience.queue, attached + audience._attached, audience._scoped)


async def _cancel_at_timeout(drain: Real, queues: Iterable[DeliveryQueue], timeout: float | None) -> Any:
    covered = list(queues)
    summary = await drain(covered, timeout)
    for queue in covered if summary.timeout_reached else ():
        queue.abandon()
    return summary


def _count_steps_anew(run_child: Real, frame: Frame, *arguments: object) -> Any:
    return run_child(replace(frame, run=replace(frame.run, next_step=0)), *arguments)


def _parents_reversed(start: Real, *arguments: object, parent_states: tuple[Any, ...], **fields: object) -> None:
    start(*arguments, parent_states=parent_states[::-1], **fields)


def _without_nulls(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def _side_by_side(put: Real, queue: DeliveryQueue, event: object, observers: list[Any]) -> None:
    async def all_at_once(event: Any) -> None:
        await asyncio.gather(*(_delivery._deliver(observer, event) for observer in observers))

    put(queue, event, [all_at_once])


def _config_dropped(send: Real, audience: Audience, event: Any) -> None:
    send(audience, dataclasses.replace(event, fan_out_config=None, parallel_branches_config=None))


def _for_every_invocation(_: Real, graph: Any, _invocation_id: str, timeout: float | None) -> Any:
    return draining.drain_events_so_far(graph._queues, timeout)


FAULTS = (
    Fault(
        "null-dropped-as-absent",
        "Leaves the null fields out of a typed event.",
        around(play, "describe_event", then(_without_nulls), lambda event, _: type(event).__name__ != "NodeEvent"),
    ),
    Fault(
        "invocation-observers-first",
        "Delivers an event to the invocation's observers before the graph's.",
        around(Audience, "send", _scoped_first, lambda audience, _: audience._scoped),
    ),
    Fault(
        "subgraph-observers-first",
        "Delivers an event to a subgraph's observers before the outer graph's.",
        around(Audience, "joined_by", _inner_first),
    ),
    Fault(
        "failed-observer-dropped",
        "Sends no more events to an observer that has raised.",
        around(_delivery, "report_failure", lambda _, observer, _error: setattr(observer, "has_failed", True))
        + around(_delivery, "_deliver", skipped_async, lambda observer, _: hasattr(observer, "has_failed")),
    ),
    Fault(
        "phases-ignored",
        "Delivers every phase, whichever an observer subscribed to.",
        around(
            SubscribedObserver,
            "wants",
            always(True),
            lambda observer, event: hasattr(event, "phase") and event.phase not in observer.phases,
        ),
    ),
    Fault(
        "invocation-drain-cancels-delivery",
        "Drops the queued events when `drain_events_for` times out, as `drain` does.",
        around(compiled, "drain_events_so_far", _cancel_at_timeout),
    ),
    Fault(
        "steps-counted-per-graph",
        "Counts a subgraph's steps from zero, apart from the invocation's.",
        around(Frame, "run_child", _count_steps_anew),
    ),
    Fault(
        "parent-states-innermost-first",
        "Lists an event's `parent_states` from the inside out.",
        around(EventPair, "__init__", _parents_reversed, lambda *_, parent_states, **__: len(parent_states) > 1),
    ),
    Fault(
        "outermost-instance-reported",
        "Gives a nested node the index or the branch name of the outermost fork around it.",
        around(_place, "innermost", lambda real, chain: real(chain[::-1]), lambda chain: len(set(chain) - {None}) > 1),
    ),
    Fault(
        "outer-retry-counter-reported",
        "Lets the count of an outer retry hide that of the retry nearest to the node.",
        around(
            retry,
            "_attempt",
            lambda real, _, *call: real(_place.ATTEMPT_INDEX.get(), *call),
            lambda *_: _place.ATTEMPT_INDEX.get(),
        ),
    ),
    Fault(
        "observers-served-in-parallel",
        "Gives an event to all observers at once, and not to one after another.",
        around(DeliveryQueue, "put", _side_by_side),
    ),
    Fault(
        "drain-accepts-nan",
        "Refuses a negative timeout, and lets NaN through.",
        around(draining, "_check_timeout", skipped, lambda timeout: timeout is not None and math.isnan(timeout)),
    ),
    Fault(
        "zero-timeout-is-none",
        "Waits without limit when a drain's timeout is zero.",
        around(compiled, "drain_invocations", lambda real, queues, timeout: real(queues, timeout or None)),
    ),
    Fault(
        "invocation-drain-waits-for-all",
        "Makes `drain_events_for` wait for the events of every invocation.",
        around(compiled.CompiledGraph, "drain_events_for", _for_every_invocation),
    ),
    Fault(
        "failed-dispatch-loses-config",
        "Leaves the settings of a fan-out or of branches out of the event of their failure.",
        around(Audience, "send", _config_dropped, lambda _, event: isinstance(event, NodeEvent) and event.error),
    ),
    Fault(
        "image-bytes-in-event",
        "Leaves an inline image in the `input_messages` of an LLM event.",
        around(reporting, "redact_inline_image", lambda _, block: block),
    ),
    Fault(
        "phases-filter-typed-events",
        "Takes the event of a call for a `completed` one, and keeps it from an observer of other phases.",
        around(
            SubscribedObserver,
            "wants",
            always(False),
            lambda observer, event: not isinstance(event, NodeEvent) and "completed" not in observer.phases,
        ),
    ),
)
