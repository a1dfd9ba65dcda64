"""What observers receive (graph-engine §6). Providers add event classes of their own, derived from `Event`."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from time import time_ns
from typing import Any, Literal, Protocol, TypeAlias

from conformkit.armature.errors import ArmatureError, CaughtException

__all__ = [
    "AttributeValue",
    "CheckpointMigratedEvent",
    "CheckpointSavedEvent",
    "ErrorPolicy",
    "Event",
    "FailureIsolatedEvent",
    "FanOutEventConfig",
    "MetadataAugmentationEvent",
    "NodeEvent",
    "Observer",
    "Outcome",
    "ParallelBranchesEventConfig",
    "Phase",
    "Scope",
    "ScopeClosedEvent",
    "ScopeKind",
    "ScopeObserver",
    "ScopeOpenedEvent",
    "SignalDescriptor",
]

AttributeValue: TypeAlias = str | bool | int | float | Sequence[str] | Sequence[bool] | Sequence[int] | Sequence[float]
ErrorPolicy: TypeAlias = Literal["fail_fast", "collect"]
Outcome: TypeAlias = Literal["completed", "errored", "suspended", "cancelled"]
Phase: TypeAlias = Literal["started", "completed", "suspended"]
ScopeKind: TypeAlias = Literal["invocation", "node", "subgraph", "fan_out", "instance", "parallel_branches", "branch"]


@dataclass(frozen=True, slots=True)
class SignalDescriptor:
    """What a suspended invocation waits for (suspension §4)."""

    signal_id: str
    metadata: Any = None


@dataclass(frozen=True, slots=True)
class FanOutEventConfig:
    """A fan-out's settings, as resolved at its entry. A `concurrency` of None is unbounded."""

    item_count: int
    concurrency: int | None
    error_policy: ErrorPolicy
    parent_node_name: str


@dataclass(frozen=True, slots=True)
class ParallelBranchesEventConfig:
    """A parallel-branches node's settings. `branch_names` are those declared; `branch_count` those dispatched."""

    branch_names: tuple[str, ...]
    branch_count: int
    error_policy: ErrorPolicy
    parent_node_name: str


@dataclass(frozen=True, slots=True, weakref_slot=True, eq=False)
class Scope:
    """One stretch of an invocation, in the tree of observability §4. Scopes compare and hash by identity.

    Each attempt at a node is a scope (`node`, `subgraph`, `fan_out` or `parallel_branches`), and the node's middleware
    runs outside it. An `instance` or a `branch` includes its middleware, and so all of its attempts.
    """

    kind: ScopeKind
    name: str
    """The node's name. An instance has its fan-out's, a branch its own, and an invocation its entry node's."""
    parent: "Scope | None"


@dataclass(frozen=True, kw_only=True)
class Event:
    """Where and when something happened. The defaults describe a node of the outermost graph."""

    invocation_id: str
    correlation_id: str | None = None
    node_name: str
    namespace: tuple[str, ...]
    """Empty for what belongs to the invocation as a whole."""
    attempt_index: int = 0
    fan_out_index: int | None = None
    branch_name: str | None = None
    fan_out_index_chain: tuple[int | None, ...] = ()
    branch_name_chain: tuple[str | None, ...] = ()
    invocation_metadata: Mapping[str, AttributeValue] = field(default_factory=dict)
    """The caller's metadata, as the event's source saw it (observability §3.4)."""
    scope: Scope | None = field(default=None, repr=False, compare=False)
    """The innermost scope around the source. Scopes are tracked only while a `ScopeObserver` listens."""
    time_ns: int = field(default_factory=time_ns, repr=False, compare=False)


@dataclass(frozen=True, kw_only=True)
class NodeEvent(Event):
    """The start or the end of one attempt at a node. A subgraph node has none; the nodes inside it do."""

    phase: Phase
    step: int
    pre_state: Any
    post_state: Any = None
    error: ArmatureError | None = None
    descriptor: SignalDescriptor | None = None
    parent_states: tuple[Any, ...] = ()
    fan_out_config: FanOutEventConfig | None = None
    parallel_branches_config: ParallelBranchesEventConfig | None = None


@dataclass(frozen=True, kw_only=True)
class MetadataAugmentationEvent(Event):
    """`set_invocation_metadata` added `entries` (observability §3.4)."""

    entries: Mapping[str, AttributeValue]


@dataclass(frozen=True, kw_only=True)
class FailureIsolatedEvent(Event):
    """Middleware caught a failure and returned `post_state`, a partial update, instead (pipeline-utilities §6.3)."""

    event_name: str
    pre_state: Any
    post_state: Mapping[str, Any]
    caught_exception: CaughtException


@dataclass(frozen=True, kw_only=True)
class CheckpointSavedEvent(Event):
    """The checkpointer accepted a record after this node (pipeline-utilities §10.8)."""

    step: int
    last_saved_at: float
    backend: str


@dataclass(frozen=True, kw_only=True)
class CheckpointMigratedEvent(Event):
    """The record that this invocation resumes from went through `chain_length` migrations."""

    from_version: str
    to_version: str
    chain_length: int


@dataclass(frozen=True, kw_only=True)
class ScopeOpenedEvent(Event):
    """`scope` began, with `state` as its input. Only a `ScopeObserver` receives this."""

    scope: Scope
    state: Any
    step: int | None = None
    """None for an invocation, an instance and a branch."""
    entry_node: str | None = None
    """The entry of the graph that runs in this scope, if one does."""
    subgraph_identity: str | None = None
    fan_out_config: FanOutEventConfig | None = None
    parallel_branches_config: ParallelBranchesEventConfig | None = None
    resumed: Literal["checkpoint", "suspension"] | None = None
    """What an invocation continues from."""
    session_id: str | None = None
    label: str | None = None
    """The caller's name for an invocation (observability §8.6)."""


@dataclass(frozen=True, kw_only=True)
class ScopeClosedEvent(Event):
    """`scope` ended. Each scope closes once, after its children. Only a `ScopeObserver` receives this."""

    scope: Scope
    outcome: Outcome
    state: Any = None
    """A completed node's merged state, or an invocation's last state whatever the outcome."""
    error: BaseException | None = None
    descriptor: SignalDescriptor | None = None
    """Set on each scope that a suspension passes through."""
    final_node: str | None = None
    """Of an invocation: the last node of the outermost graph that it entered."""


Observer: TypeAlias = Callable[[Event], Awaitable[object]]


class ScopeObserver(Protocol):
    """An observer that follows the tree of scopes, as a tracing back end does."""

    async def __call__(self, event: Event, /) -> object:
        """Receive every event, those of scopes too, in order on the delivery queue."""

    def enter_scope(self, event: ScopeOpenedEvent, /) -> AbstractContextManager[object]:
        """Return a context for the scope's work to run in, such as one that makes its span current.

        This is called in the work's own task before the event is queued, so it must be quick. The context is left when
        the work returns or raises, and is told nothing of how: the outcome follows in a `ScopeClosedEvent`.
        """
