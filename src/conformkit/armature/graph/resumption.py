"""From a stored record to the point where an invocation continues (pipeline-utilities §10.4, suspension §7)."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, Literal

from msgspec import Struct, field
from pydantic import BaseModel

from conformkit.armature._migrations import Migrations
from conformkit.armature._positions import NodePosition
from conformkit.armature._stored import UNVERSIONED, describe, restore_state, schema_version, stored_class
from conformkit.armature.checkpoint import (
    CheckpointNotFound,
    CheckpointRecord,
    CheckpointRecordInvalid,
    FanOutProgress,
)
from conformkit.armature.graph.blueprint import Blueprint
from conformkit.armature.graph.execution import ResumePoint
from conformkit.armature.graph.outcomes import Suspended, suspended_at
from conformkit.armature.graph.persistence import Stores
from conformkit.armature.graph.rebasing import keeps_additions
from conformkit.armature.graph.reducers import last_write_wins
from conformkit.armature.graph.state import Schema
from conformkit.armature.graph.subgraph import SubgraphNode
from conformkit.armature.graph.tenure import Tenure
from conformkit.armature.lifecycle import InvocationConflict, LeaseLost
from conformkit.armature.suspension import SuspensionRecord, SuspensionRecordInvalid, SuspensionResumePayloadInvalid

_NOT_SUSPENDED = "it is not suspended: it never was, or it has been resumed or cancelled"


class Resumption(Struct, frozen=True, kw_only=True):
    """What an invocation takes over from an earlier one."""

    kind: Literal["checkpoint", "suspension"]
    correlation_id: str
    point: ResumePoint
    positions: Sequence[NodePosition]
    next_step: int
    fan_outs: Sequence[FanOutProgress] = ()
    session_id: str | None = None
    metadata: Mapping[str, Any] = field(default_factory=dict)
    migrated: Mapping[str, Any] | None = None
    """The fields of the event that reports a migration."""
    claimed: SuspensionRecord | None = None
    answered: str | None = None
    supersedes: str | None = None


async def resume_checkpoint(
    graph: Blueprint, tenure: Tenure, invocation_id: str, session_id: str | None
) -> Resumption | Suspended[Any]:
    """Continue from the latest record of an invocation, or of its last successor. One that is paused stays so."""
    if tenure.stores.checkpointer is None and not tenure.is_recovery:
        raise CheckpointNotFound(invocation_id, "the graph has no checkpointer")
    with _store_failures(CheckpointRecordInvalid, invocation_id):
        if not tenure.is_recovery:
            invocation_id = await tenure.take_latest(invocation_id)
        record = await _latest_record(tenure, invocation_id)
        may_be_paused = record is not None or tenure.is_recovery or (tenure.entry and tenure.entry.predecessor)
        is_paused = may_be_paused and await _settle_pause(tenure, invocation_id, record)
    if is_paused:
        pause, _ = await load_suspension(graph, tenure.stores, invocation_id)
        await tenure.end("paused")
        return suspended_at(pause)
    if record is None:
        raise CheckpointNotFound(invocation_id, "the checkpointer has no record of it")
    return await _from_checkpoint(graph, tenure, invocation_id, record, session_id or record.session_id)


async def _latest_record(tenure: Tenure, invocation_id: str) -> CheckpointRecord | None:
    """The invocation's checkpoint or, if it died before it had one, what it started from."""
    checkpointer, entry = tenure.stores.checkpointer, tenure.entry
    record = None if checkpointer is None else await checkpointer.load(invocation_id)
    if entry is None or (opening := entry.opening) is None:
        return record
    # An earlier run under the same id may have left its checkpoint.
    if record and record.correlation_id == opening.correlation_id and record.last_saved_at >= opening.last_saved_at:
        return record
    return opening if tenure.is_recovery or entry.predecessor else None  # §10.4: a caller needs a checkpoint.


async def _settle_pause(tenure: Tenure, invocation_id: str, record: CheckpointRecord | None) -> bool:
    """Whether the invocation is paused. A pause that a dead worker claimed is put back, unless its signal was saved."""
    store, entry = tenure.stores.suspensions, tenure.entry
    if await store.load(invocation_id) is not None:
        return True
    if entry is None or entry.status != "running" or entry.opening is not None:  # It did not begin with a signal.
        return False
    claimed = next((each for each in await store.claimed() if each.invocation_id == invocation_id), None)
    if claimed is None:
        return False
    is_answered = record is not None and record.answered == claimed.suspension_id
    await tenure.write(store, lambda: store.release(claimed) if is_answered else store.save(claimed))
    return not is_answered


async def _from_checkpoint(
    graph: Blueprint, tenure: Tenure, invocation_id: str, record: CheckpointRecord, session_id: str | None
) -> Resumption:
    try:
        path, completed = _continuation(graph, record)
        stored = (*record.parent_states, record.state)
        states, migrated = _restore(graph, path, stored, record.schema_version, tenure.stores.state_migrations)
    except ValueError as error:
        raise CheckpointRecordInvalid(invocation_id, describe(error)) from error
    mark = record.session_mark if session_id == record.session_id else None
    # An invocation that completed has saved its session, and stays completed. Its resume only gives its state again.
    if is_over := tenure.entry is not None and tenure.entry.status == "completed":
        await tenure.let_go()
    elif session := await tenure.open_session(session_id, mark):
        # A fan-out in flight must find its items as it left them (§10.11).
        state = await session.rejoin(states[0], mark, len(record.completed_positions), not record.fan_out_progress)
        states = (state, *states[1:])
    return Resumption(
        kind="checkpoint",
        correlation_id=record.correlation_id,
        point=ResumePoint(path, states, completed),
        positions=record.completed_positions,
        next_step=max((position.step + 1 for position in record.completed_positions), default=0),
        fan_outs=record.fan_out_progress,
        session_id=session_id,
        metadata=record.metadata,
        migrated=migrated,
        answered=record.answered,
        supersedes=None if is_over else invocation_id,
    )


def _continuation(graph: Blueprint, record: CheckpointRecord) -> tuple[tuple[str, ...], bool]:
    """The path of the node to continue from, and whether that node has completed."""
    if record.next_node or not record.completed_positions:
        return record.next_node or (graph.entry,), False
    last = record.completed_positions[-1]
    path = (*last.namespace, last.node_name)
    depth = len(_graphs_along(graph, path))
    return path[:depth], depth == len(path)


def _graphs_along(graph: Blueprint, path: Sequence[str]) -> list[Blueprint]:
    """The graph that holds each node of a path, as far as it leads through plain subgraphs."""
    if not path or path[0] not in graph.nodes:
        raise ValueError(f"it names the node {'/'.join(path[:1])!r}, which the graph does not have")
    node = graph.nodes[path[0]]
    return [graph, *(_graphs_along(node.graph, path[1:]) if path[1:] and isinstance(node, SubgraphNode) else ())]


def _restore(
    graph: Blueprint, path: Sequence[str], stored: Sequence[Any], version: str, migrations: Migrations
) -> tuple[tuple[Any, ...], Mapping[str, Any] | None]:
    """The state of each graph along the path, migrated (§10.12). Raises `ValueError` if they do not fit."""
    graphs = _graphs_along(graph, path)
    version, current = version or UNVERSIONED, schema_version(graph.schema.cls)
    if not len(path) == len(graphs) <= len(stored):
        raise ValueError(f"it does not hold a state for each graph along {'/'.join(path)!r}")
    if version != current and migrations.registered and isinstance(stored[0], BaseModel):
        raise ValueError(f"it has version {version!r}, not {current!r}, and its store keeps state that cannot migrate")
    chain = migrations.chain(version, current)
    migrated = ((each.schema.cls, migrations.apply(chain, state)) for each, state in zip(graphs, stored, strict=False))
    states = tuple(restore_state(stored_class(cls, state), state) for cls, state in migrated)
    return states, {"from_version": version, "to_version": current, "chain_length": len(chain)} if chain else None


async def load_suspension(
    graph: Blueprint, stores: Stores, invocation_id: str
) -> tuple[SuspensionRecord, Mapping[str, Any] | None]:
    """A paused invocation with its states as models, and the migration that they needed."""
    with _store_failures(SuspensionRecordInvalid, invocation_id):
        record = await stores.suspensions.load(invocation_id)
    if record is None:
        raise SuspensionRecordInvalid(invocation_id, _NOT_SUSPENDED)
    try:
        stored = (record.state, *record.subgraph_states)
        states, migrated = _restore(graph, record.namespace, stored, record.schema_version, stores.state_migrations)
    except ValueError as error:
        raise SuspensionRecordInvalid(invocation_id, f"its record does not fit: {describe(error)}") from error
    version = schema_version(graph.schema.cls)
    return replace(record, state=states[0], subgraph_states=states[1:], schema_version=version), migrated


async def find_suspensions(
    graph: Blueprint, stores: Stores, signal_id: str | None, suspension_id: str | None, session_id: str | None
) -> list[str]:
    """The invocations that wait at a matching pause. Those of other graphs in the store are at other nodes."""
    store, ids = stores.suspensions, (signal_id, suspension_id, session_id)
    if (indexed := getattr(store, "invocations_awaiting", None)) is None:
        records = [record for record in await store.list() if SuspensionRecord.matches(record, *ids)]
    else:
        records = [record for each in await indexed(*ids) if (record := await store.load(each)) is not None]
    return [record.invocation_id for record in records if record.namespace[0] in graph.nodes]


async def resume_suspension(
    graph: Blueprint,
    tenure: Tenure,
    invocation_id: str,
    payload: Mapping[str, Any],
    session_id: str | None,
    suspension_id: str | None,
) -> Resumption:
    """Claim a paused invocation. All that can go wrong is tried first, so that a refusal leaves it suspended."""
    record, migrated = await load_suspension(graph, tenure.stores, invocation_id)
    if session_id is not None and record.session_id not in (None, session_id):
        raise SuspensionRecordInvalid(invocation_id, f"it does not belong to session {session_id!r}")
    if suspension_id not in (None, record.suspension_id):
        raise SuspensionRecordInvalid(invocation_id, f"it is not suspended at {suspension_id!r}, but at a later pause")
    session = await tenure.open_session(record.session_id or session_id, record.session_mark)
    await _take_paused(tenure, record)
    current = record
    if session is not None and record.session_id is not None:
        current = replace(record, state=await session.rejoin(record.state, record.session_mark, None, True))
    elif session is not None:
        await session.rejoin(record.state, None, 0, False)
    try:
        states = _overlay_payload(_graphs_along(graph, record.namespace), current, payload)
        _require_turns_kept(graph.schema, record.state, current.state, states[0])
    except ValueError as error:
        raise SuspensionResumePayloadInvalid(invocation_id, describe(error)) from error
    await _claim(tenure, record)
    return Resumption(
        kind="suspension",
        correlation_id=record.correlation_id,
        point=ResumePoint(record.namespace, states, record.mark_node_completed, record.attempt_index),
        positions=record.completed_positions,
        next_step=record.next_step,
        session_id=record.session_id,
        metadata=record.metadata,
        claimed=record,
        answered=record.suspension_id,
        migrated=migrated,
    )


def _overlay_payload(graphs: list[Blueprint], record: SuspensionRecord, payload: Mapping[str, Any]) -> tuple[Any, ...]:
    """Overwrite each field of the payload, past its reducer, in the paused graphs that take it (suspension §6)."""
    if not isinstance(payload, Mapping):
        raise ValueError(f"it must be a mapping of fields to values, not {type(payload).__name__}")
    if record.accepts is not None and (refused := [name for name in payload if name not in record.accepts]):
        raise ValueError(f"this pause does not accept {refused[0]!r}, only {list(record.accepts)}")
    schemas = [graph.schema for graph in graphs]
    unknown = [name for name in payload if not any(name in schema.fields for schema in schemas)]
    if unknown and schemas[0].cls.model_config.get("extra") == "forbid":
        raise ValueError(f"{unknown[0]!r} is not a field of {schemas[0].cls.__name__}")
    return tuple(
        schemas[depth].overlay(
            state, {name: value for name, value in payload.items() if _takes(name, *schemas[depth:])}
        )
        for depth, state in enumerate((record.state, *record.subgraph_states))
    )


def _require_turns_kept(schema: Schema[Any], paused: BaseModel, caught_up: BaseModel, answered: BaseModel) -> None:
    """A payload overwrites its fields, and its sender may not have seen the turns that ran during the pause."""
    for name, reducer in schema.reducers.items():
        if not keeps_additions(reducer, *(getattr(state, name) for state in (paused, caught_up, answered))):
            raise ValueError(f"it would drop what other turns added to {name!r}; start from the session's value")


def _takes(name: str, schema: Schema[Any], *within: Schema[Any]) -> bool:
    """A field that accumulates would get the value twice: now, and again when the graph within hands it back."""
    if name not in schema.fields:
        return False
    return schema.reducers[name] is last_write_wins or not any(name in inner.fields for inner in within)


async def _take_paused(tenure: Tenure, record: SuspensionRecord) -> None:
    """Take the invocation's lease, for as long as this very pause waits. A rival signal may answer it meanwhile."""

    async def require_waiting(_: object = None) -> None:
        waiting = await tenure.stores.suspensions.load(record.invocation_id)
        if waiting is None or waiting.suspension_id != record.suspension_id:
            raise SuspensionRecordInvalid(record.invocation_id, _NOT_SUSPENDED)

    if tenure.stores.ledger is not None:
        with _store_failures(SuspensionRecordInvalid, record.invocation_id):
            await tenure.take(record.invocation_id, require_waiting)
            await require_waiting()


async def _claim(tenure: Tenure, record: SuspensionRecord) -> None:
    store = tenure.stores.suspensions
    with _store_failures(SuspensionRecordInvalid, record.invocation_id):
        await tenure.reopen(record)
        won = await tenure.write(store, lambda: store.claim(record))
    if not won:
        await tenure.end("failed")  # Under a lease, only a `delete` can have come first.
        raise SuspensionRecordInvalid(record.invocation_id, _NOT_SUSPENDED)


@contextmanager
def _store_failures(category: Callable[[str, str], Exception], invocation_id: str) -> Iterator[None]:
    """Report a store's failure under the category that the spec has for this kind of resume."""
    try:
        yield
    except (InvocationConflict, LeaseLost, SuspensionRecordInvalid):
        raise
    except Exception as error:
        raise category(invocation_id, describe(error)) from error
