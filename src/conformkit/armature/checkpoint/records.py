"""What a checkpointer stores, and what it must offer (pipeline-utilities §10.1, §10.2, §10.11)."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol, TypeAlias

from conformkit.armature._extended import Extended
from conformkit.armature._positions import NodePosition
from conformkit.armature.lifecycle.records import LedgerEntry, Status


@dataclass(frozen=True, slots=True)
class EnclosingFanOutInstance:
    """An instance within which another fan-out runs."""

    namespace: tuple[str, ...]
    fan_out_node_name: str
    fan_out_index: int


@dataclass(frozen=True, slots=True)
class FanOutInstanceProgress:
    """One instance. When it is `completed`, `result` is its collected value or its error entry."""

    state: Literal["completed", "in_flight", "not_started"]
    result: Any = None
    result_is_error: bool = False
    completed_inner_positions: Sequence[NodePosition] = ()
    extra_outputs: Mapping[str, Any] = field(default_factory=dict)
    """The values for the fan-out's `extra_outputs`, by subgraph field."""


NOT_STARTED = FanOutInstanceProgress("not_started")

FanOutKey: TypeAlias = tuple[tuple[str, ...], str, tuple[EnclosingFanOutInstance, ...]]


@dataclass(frozen=True, slots=True)
class FanOutProgress:
    """A fan-out in flight. One that is nested has an entry for each instance around it."""

    fan_out_node_name: str
    namespace: tuple[str, ...]
    instance_count: int
    instances: Sequence[FanOutInstanceProgress]
    enclosing_fan_out_lineage: tuple[EnclosingFanOutInstance, ...] = ()

    @property
    def key(self) -> FanOutKey:
        return self.namespace, self.fan_out_node_name, self.enclosing_fan_out_lineage


@dataclass(frozen=True, slots=True, weakref_slot=True)
class CheckpointRecord(Extended):
    """An invocation after its latest completed node.

    Within a subgraph, `state` is the subgraph's. Within a fan-out or a parallel-branches node, whose unfinished parts
    start over on a resume, it is that of the graph that holds the node. States are models when the engine saves them,
    and may be their JSON data when they are loaded.
    """

    invocation_id: str
    correlation_id: str
    state: Any
    completed_positions: Sequence[NodePosition]
    parent_states: tuple[Any, ...]
    last_saved_at: float
    schema_version: str = ""
    fan_out_progress: tuple[FanOutProgress, ...] = ()
    next_node: tuple[str, ...] = ()
    """The namespace of the node to run next, when it does not follow from the last position."""
    session_id: str | None = None
    session_mark: Mapping[str, Any] | None = field(default=None, hash=False)
    """JSON data of the engine's, which says what the session held when the invocation last read or wrote it."""
    metadata: Mapping[str, Any] = field(default_factory=dict, hash=False)
    answered: str | None = None
    """The `suspension_id` of the latest pause whose signal is in `state`."""


@dataclass(frozen=True, slots=True)
class CheckpointSummary:
    """A record, as `list` shows it."""

    invocation_id: str
    correlation_id: str
    last_saved_at: float
    completed_node_count: int
    status: Status | None = None
    """None if no ledger has followed the invocation."""


@dataclass(frozen=True, slots=True)
class CheckpointFilter:
    """Which records `list` shows."""

    correlation_id: str | None = None
    status: Status | None = None

    def admits(self, summary: CheckpointSummary) -> bool:
        """Whether the summary has each of the values that is given."""
        return self.correlation_id in (None, summary.correlation_id) and self.status in (None, summary.status)


def summary_of(invocation_id: str, record: CheckpointRecord, entry: LedgerEntry | None) -> CheckpointSummary:
    """How `list` shows a record, with the status that the invocation's entry in the ledger gives it."""
    count, status = len(record.completed_positions), entry.status if entry else None
    return CheckpointSummary(invocation_id, record.correlation_id, record.last_saved_at, count, status)


def stand_in(entry: LedgerEntry | None) -> CheckpointRecord | None:
    """What counts as the record of an invocation that has none: if it failed, the one that it took over.

    Its predecessor is superseded by then, so unfinished work would otherwise show in no list of failures.
    """
    return entry.opening if entry is not None and entry.status == "failed" else None


class Checkpointer(Protocol):
    """A store of the latest record of each invocation.

    Four attributes are optional. With `fan_out_flush_every = n`, the checkpointer is given only every nth record from
    inside a fan-out (§10.11.4). With `groups_saves = True`, it is given one record for all the saves that queued up
    behind another, each of which still waits for it (§10.3.1). With `suspensions`, a `SuspensionStore`, it keeps
    suspended invocations too (§10.15). With `ledger`, a `Ledger`, its invocations have a status and a lease.
    """

    async def save(self, invocation_id: str, record: CheckpointRecord) -> None:
        """Keep the record in place of the invocation's last, and return once it is safe.

        A store that serializes raises `ValueError` for a state that would not come back equal. The engine reports a
        failure as `CheckpointSaveFailed`.
        """

    async def load(self, invocation_id: str) -> CheckpointRecord | None:
        """The invocation's latest record, or None. Its states may be models or their JSON data."""

    async def list(self, filter: CheckpointFilter | None = None) -> Iterable[CheckpointSummary]:
        """A summary of each record that the filter admits, or of all."""

    async def delete(self, invocation_id: str) -> None:
        """Forget an invocation's record. An unknown id is no error."""
