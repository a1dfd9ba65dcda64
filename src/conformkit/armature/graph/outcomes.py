"""How an invocation ends, when it does not raise (graph-engine §3, suspension §5)."""

from dataclasses import dataclass, field
from typing import Any, Generic, Literal

from conformkit.armature.events import SignalDescriptor
from conformkit.armature.graph.errors import GraphError
from conformkit.armature.graph.state import S
from conformkit.armature.suspension import SuspensionRecord


@dataclass(frozen=True, slots=True, kw_only=True)
class Completed(Generic[S]):
    """The graph reached END."""

    state: S
    invocation_id: str
    correlation_id: str
    outcome: Literal["completed"] = "completed"
    session_id: str | None = field(default=None, compare=False)


@dataclass(frozen=True, slots=True, kw_only=True)
class Suspended(Generic[S]):
    """A node called `suspend`. Within a fan-out or parallel branches, the node named is the one that holds them."""

    state: S
    invocation_id: str
    correlation_id: str
    descriptor: SignalDescriptor
    node_name: str
    namespace: tuple[str, ...]
    outcome: Literal["suspended"] = "suspended"
    session_id: str | None = field(default=None, compare=False)
    suspension_id: str = field(default="", compare=False)
    """Names this very pause. A signal that gives it can answer no later one, however often it is sent."""


def suspended_at(record: SuspensionRecord) -> Suspended[Any]:
    """The outcome that stands for a pause."""
    return Suspended(
        state=record.state,
        invocation_id=record.invocation_id,
        correlation_id=record.correlation_id,
        descriptor=record.descriptor,
        node_name=record.namespace[-1],
        namespace=tuple(record.namespace),
        session_id=record.session_id,
        suspension_id=record.suspension_id,
    )


class InvocationSuspended(GraphError):
    """`invoke` has no final state to return, since the invocation is safely suspended. `run` returns `outcome`."""

    category = "invocation_suspended"

    def __init__(self, outcome: Suspended[Any]) -> None:
        super().__init__(f"node {outcome.node_name!r} suspended invocation {outcome.invocation_id!r}; use run()")
        self.outcome = outcome
