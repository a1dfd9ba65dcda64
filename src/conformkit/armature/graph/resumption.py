"""From a stored record to the point where an invocation continues (pipeline-utilities §10.4, suspension §7)."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal

from msgspec import Struct, field
from pydantic import BaseModel

from conformkit.armature._migrations import Migrations
from conformkit.armature._positions import NodePosition
from conformkit.armature._stored import UNVERSIONED, describe, restore_state, schema_version
from conformkit.armature.checkpoint import (
    CheckpointNotFound,
    CheckpointRecord,
    CheckpointRecordInvalid,
    FanOutProgress,
)
from conformkit.armature.graph.blueprint import Blueprint
from conformkit.armature.graph.execution import ResumePoint
from conformkit.armature.graph.persistence import Stores
from conformkit.armature.graph.reducers import last_write_wins
from conformkit.armature.graph.state import Schema
from conformkit.armature.graph.subgraph import SubgraphNode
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


async def resume_checkpoint(graph: Blueprint, stores: Stores, invocation_id: str) -> Resumption:
    """Continue from the latest record of an invocation."""
    if stores.checkpointer is None:
        raise CheckpointNotFound(invocation_id, "the graph has no checkpointer")
    try:
        record = await stores.checkpointer.load(invocation_id)
    except Exception as error:
        raise CheckpointRecordInvalid(invocation_id, describe(error)) from error
    if record is None:
        raise CheckpointNotFound(invocation_id, "the checkpointer has no record of it")
    try:
        path, completed = _continuation(graph, record)
        stored = (*record.parent_states, record.state)
        states, migrated = _restore(graph, path, stored, record.schema_version, stores.state_migrations)
    except ValueError as error:
        raise CheckpointRecordInvalid(invocation_id, describe(error)) from error
    return Resumption(
        kind="checkpoint",
        correlation_id=record.correlation_id,
        point=ResumePoint(path, states, completed),
        positions=record.completed_positions,
        next_step=max((position.step + 1 for position in record.completed_positions), default=0),
        fan_outs=record.fan_out_progress,
        migrated=migrated,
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
    states = tuple(
        restore_state(each.schema.cls, migrations.apply(chain, state))
        for each, state in zip(graphs, stored, strict=False)
    )
    return states, {"from_version": version, "to_version": current, "chain_length": len(chain)} if chain else None


async def load_suspension(
    graph: Blueprint, stores: Stores, invocation_id: str
) -> tuple[SuspensionRecord, Mapping[str, Any] | None]:
    """A paused invocation with its states as models, and the migration that they needed."""
    try:
        record = await stores.suspensions.load(invocation_id)
    except Exception as error:
        raise SuspensionRecordInvalid(invocation_id, describe(error)) from error
    if record is None:
        raise SuspensionRecordInvalid(invocation_id, _NOT_SUSPENDED)
    try:
        stored = (record.state, *record.subgraph_states)
        states, migrated = _restore(graph, record.namespace, stored, record.schema_version, stores.state_migrations)
    except ValueError as error:
        raise SuspensionRecordInvalid(invocation_id, f"its record does not fit: {describe(error)}") from error
    version = schema_version(graph.schema.cls)
    return replace(record, state=states[0], subgraph_states=states[1:], schema_version=version), migrated


async def resume_suspension(
    graph: Blueprint, stores: Stores, invocation_id: str, payload: Mapping[str, Any], session_id: str | None
) -> Resumption:
    """Claim a paused invocation. All that can go wrong is tried first, so that a refusal leaves it suspended."""
    record, migrated = await load_suspension(graph, stores, invocation_id)
    if session_id is not None and record.session_id not in (None, session_id):
        raise SuspensionRecordInvalid(invocation_id, f"it does not belong to session {session_id!r}")
    try:
        states = _overlay_payload(_graphs_along(graph, record.namespace), record, payload)
    except ValueError as error:
        raise SuspensionResumePayloadInvalid(invocation_id, describe(error)) from error
    await _claim(stores, record)
    return Resumption(
        kind="suspension",
        correlation_id=record.correlation_id,
        point=ResumePoint(record.namespace, states, record.mark_node_completed, record.attempt_index),
        positions=record.completed_positions,
        next_step=record.next_step,
        session_id=record.session_id,
        metadata=record.metadata,
        claimed=record,
        migrated=migrated,
    )


def _overlay_payload(graphs: list[Blueprint], record: SuspensionRecord, payload: Mapping[str, Any]) -> tuple[Any, ...]:
    """Overwrite each field of the payload, past its reducer, in the paused graphs that take it (suspension §6)."""
    if not isinstance(payload, Mapping):
        raise ValueError(f"it must be a mapping of fields to values, not {type(payload).__name__}")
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


def _takes(name: str, schema: Schema[Any], *within: Schema[Any]) -> bool:
    """A field that accumulates would get the value twice: now, and again when the graph within hands it back."""
    if name not in schema.fields:
        return False
    return schema.reducers[name] is last_write_wins or not any(name in inner.fields for inner in within)


async def _claim(stores: Stores, record: SuspensionRecord) -> None:
    try:
        won = await stores.suspensions.claim(record)
    except Exception as error:
        raise SuspensionRecordInvalid(record.invocation_id, describe(error)) from error
    if not won:
        raise SuspensionRecordInvalid(record.invocation_id, _NOT_SUSPENDED)
