"""What is kept of a paused invocation, and what its store must offer (suspension §2, §8.5)."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from conformkit.armature._extended import Extended
from conformkit.armature._positions import NodePosition
from conformkit.armature.events import SignalDescriptor


@dataclass(frozen=True, slots=True, kw_only=True)
class SuspensionRecord(Extended):
    """A paused invocation. States are models when the engine saves them, and may be JSON data when they are loaded."""

    invocation_id: str
    suspension_id: str
    """Tells this pause from the invocation's earlier and later ones."""
    correlation_id: str
    session_id: str | None
    descriptor: SignalDescriptor
    namespace: tuple[str, ...]
    """The path to the suspending node, which is the last name in it."""
    mark_node_completed: bool
    attempt_index: int
    next_step: int
    state: Any
    subgraph_states: tuple[Any, ...]
    """The states of the subgraphs along `namespace`, outermost first."""
    completed_positions: tuple[NodePosition, ...]
    metadata: dict[str, Any]
    schema_version: str
    suspended_at: float
    accepts: Sequence[str] | None = None
    """The only fields that a signal may set. None allows any."""
    session_mark: Mapping[str, Any] | None = None
    """JSON data of the engine's, which says what the session held when the invocation last read or wrote it."""

    def matches(self, signal_id: str | None, suspension_id: str | None, session_id: str | None) -> bool:
        """Whether this pause has each of the ids that is given."""
        return (
            signal_id in (None, self.descriptor.signal_id)
            and suspension_id in (None, self.suspension_id)
            and session_id in (None, self.session_id)
        )


class SuspensionStore(Protocol):
    """A store of the invocations that are suspended now, and of the pauses that a resume has claimed.

    Two members are optional. `await invocations_awaiting(signal_id, suspension_id, session_id)` gives the invocation
    ids of the waiting pauses that `SuspensionRecord.matches`, and saves the engine from reading them all. With
    `ledger`, a `Ledger`, the resumes of a graph that has no checkpointer hold a lease.
    """

    async def save(self, record: SuspensionRecord) -> None:
        """Keep a pause, in place of any that its invocation had, claimed or not."""

    async def load(self, invocation_id: str) -> SuspensionRecord | None:
        """The invocation's pause, unless it is claimed."""

    async def claim(self, record: SuspensionRecord) -> bool:
        """Claim this very pause, atomically. Of any number of callers, in any processes, one gets True."""

    async def release(self, record: SuspensionRecord) -> None:
        """Forget this very pause if it is claimed: its resume needs it no more."""

    async def claimed(self) -> Iterable[SuspensionRecord]:
        """The pauses whose resume is still running, or was cancelled or killed. To put one back, `save` it."""

    async def list(self) -> Iterable[SuspensionRecord]:
        """The pauses that wait for a signal, the oldest first."""

    async def delete(self, invocation_id: str) -> None:
        """Forget an invocation's pause, claimed or not. An unknown id is no error."""
