"""Faults in suspending and resuming an invocation (suspension)."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any
from uuid import uuid4

from msgspec import structs

from conformkit.armature._interrupts import Pause
from conformkit.armature.graph import resumption
from conformkit.armature.graph.invocation import Invocation, Request
from conformkit.armature.suspension import SuspensionRecord, operation
from conformkit.audit.faults import Fault, around
from conformkit.suites.openarmature.audit.stand_ins import Real, refuses, skipped, skipped_async, then


def _through_reducers(overlay: Real, graphs: list[Any], record: SuspensionRecord, payload: Mapping[str, Any]) -> Any:
    overlay(graphs, record, payload)
    return tuple(
        graph.schema.merge(state, {name: payload[name] for name in payload.keys() & graph.schema.fields}, None)
        for graph, state in zip(graphs, (record.state, *record.subgraph_states), strict=True)
    )


def _without_what_is_invalid(
    overlay: Real, graphs: list[Any], record: SuspensionRecord, payload: Mapping[str, Any]
) -> Any:
    return overlay(
        graphs,
        record,
        {name: each for name, each in payload.items() if not refuses(overlay, graphs, record, {name: each})},
    )


def _rerun_subgraph(record: SuspensionRecord) -> SuspensionRecord:
    return replace(record, namespace=record.namespace[:1], subgraph_states=(), mark_node_completed=False)


def _rerun_inner_subgraph(record: SuspensionRecord) -> SuspensionRecord:
    states = record.subgraph_states[:1]
    return replace(record, namespace=record.namespace[:2], subgraph_states=states, mark_node_completed=False)


async def _record_before_session(suspend: Real, invocation: Invocation, pause: Pause) -> Any:
    await invocation._stores.suspensions.save(invocation._suspension_record(pause))
    return await suspend(invocation, pause)


async def _session_left_unsaved(suspend: Real, invocation: Invocation, pause: Pause) -> Any:
    invocation._session = None
    return await suspend(invocation, pause)


def _has_session(invocation: Invocation, _: Pause) -> bool:
    return invocation._session is not None


def _without_empty_values(
    overlay: Real, graphs: list[Any], record: SuspensionRecord, payload: Mapping[str, Any]
) -> Any:
    overlay(graphs, record, payload)
    return overlay(graphs, record, {name: value for name, value in payload.items() if value})


FAULTS = (
    Fault(
        "payload-through-reducers",
        "Merges a signal's payload through the reducers, where it should overwrite.",
        around(resumption, "_overlay_payload", _through_reducers),
    ),
    Fault(
        "invalid-payload-dropped",
        "Resumes without the fields of a payload that do not fit the state.",
        around(resumption, "_overlay_payload", _without_what_is_invalid),
    ),
    Fault(
        "suspending-node-rerun",
        "Runs the suspending node again on resume.",
        around(Invocation, "_suspension_record", then(lambda record: replace(record, mark_node_completed=False))),
    ),
    Fault(
        "suspended-subgraph-restarted",
        "Resumes a suspended subgraph at its entry.",
        around(Invocation, "_suspension_record", then(_rerun_subgraph), lambda _, pause: len(pause.namespace) > 1),
    ),
    Fault(
        "suspension-resumed-twice",
        "Keeps a suspension after it has been resumed, so that a second signal resumes it again.",
        around(resumption, "_claim", skipped_async),
    ),
    Fault(
        "signal-mints-invocation-id",
        "Resumes a suspension under a new invocation id.",
        around(
            Request,
            "lineage",
            then(lambda lineage: structs.replace(lineage, invocation_id=str(uuid4()))),
            lambda _, resumed: resumed and resumed.kind == "suspension",
        ),
    ),
    Fault(
        "suspend-not-atomic",
        "Leaves a paused record behind when the session cannot be saved.",
        around(Invocation, "_suspend", _record_before_session, _has_session),
    ),
    Fault(
        "session-unsaved-at-suspend",
        "Suspends without saving the session.",
        around(Invocation, "_suspend", _session_left_unsaved, _has_session),
    ),
    Fault(
        "middleware-may-suspend",
        "Lets middleware suspend the invocation.",
        around(operation, "_require_suspendable", skipped, lambda place: not place.in_node_body),
    ),
    Fault(
        "collecting-instance-may-suspend",
        "Lets an instance of a fan-out suspend under the collect policy.",
        around(
            operation,
            "_require_suspendable",
            skipped,
            lambda place: place.lineage.collecting and not any(place.lineage.branch_name_chain),
        ),
    ),
    Fault(
        "collecting-branch-may-suspend",
        "Lets a parallel branch suspend under the collect policy.",
        around(
            operation,
            "_require_suspendable",
            skipped,
            lambda place: place.lineage.collecting and any(place.lineage.branch_name_chain),
        ),
    ),
    Fault(
        "suspending-instance-unnamed",
        "Leaves `fan_out_index` out of the descriptor's metadata.",
        around(Pause, "attribute_to", skipped, lambda _, **source: "fan_out_index" in source),
    ),
    Fault(
        "suspending-branch-unnamed",
        "Leaves `branch_name` out of the descriptor's metadata.",
        around(Pause, "attribute_to", skipped, lambda _, **source: "branch_name" in source),
    ),
    Fault(
        "empty-payload-values-ignored",
        "Keeps a field's value when the payload has false, zero, null or something empty for it.",
        around(resumption, "_overlay_payload", _without_empty_values),
    ),
    Fault(
        "inner-subgraph-restarted",
        "Resumes inside the outermost subgraph, and starts the one within it at its entry.",
        around(
            Invocation, "_suspension_record", then(_rerun_inner_subgraph), lambda _, pause: len(pause.namespace) > 2
        ),
    ),
)
