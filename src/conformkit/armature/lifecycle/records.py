"""What a ledger keeps, and what it must offer."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, Protocol, TypeAlias, runtime_checkable

Status: TypeAlias = Literal["running", "paused", "failed", "completed", "superseded"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Lease:
    """The right to change one invocation or one session.

    A lease that is not renewed lapses, and anyone may then take it. Until someone does, it is still good.
    """

    name: str
    """`invocation/<id>` or `session/<id>`."""
    token: str
    """Different each time that the lease is taken."""
    holder: str
    """The host and the process."""
    seconds: float
    expires_at: float = 0.0
    """Set by the ledger from its own clock, so that the workers' clocks need not agree."""


@dataclass(frozen=True, slots=True, kw_only=True)
class LedgerEntry:
    """Where an invocation stands. One that is `running` without a live lease is *abandoned*."""

    invocation_id: str
    correlation_id: str
    session_id: str | None
    graph: str
    """Tells the invocations of one graph from those of others in the same store."""
    status: Status
    predecessor: str | None = None
    """The invocation whose checkpoint this one resumed."""
    successor: str | None = None
    """The invocation that superseded this one."""
    recoveries: int = 0
    """How many of its predecessors in a row were abandoned."""
    opening: Any = None
    """The `CheckpointRecord` that it started from, to go on from if it dies before its first save."""


@runtime_checkable
class Ledger(Protocol):
    """A store of leases, and of the status of invocations. Each method is atomic.

    A store offers one as its attribute `ledger`. It thereby promises to raise `LeaseLost` from any write, in place of
    making it, unless all of `required_leases(self.ledger)` are held. Ledgers over the same data compare equal.
    """

    async def acquire(self, lease: Lease, *entries: LedgerEntry) -> Lease:
        """Take the lease and save the entries, unless another token has it and has not lapsed.

        Returns the lease that is in force afterwards, whichever it is.
        """

    async def renew(self, lease: Lease, *entries: LedgerEntry) -> bool:
        """Extend the lease and save the entries, if the token still has it. Returns whether it did."""

    async def release(self, lease: Lease, *entries: LedgerEntry) -> bool:
        """Give the lease up and save the entries, if the token still has it. Returns whether it did."""

    async def load(self, invocation_id: str) -> LedgerEntry | None:
        """An invocation's entry."""

    async def abandoned(self, graph: str) -> Iterable[str]:
        """The ids of the graph's invocations that are `running` without a live lease."""

    async def delete(self, invocation_id: str) -> None:
        """Forget an invocation's entry. An unknown id is no error."""


def invocation_lease(invocation_id: str) -> str:
    """The name of an invocation's lease."""
    return f"invocation/{invocation_id}"


def ledger_of(store: object) -> Ledger | None:
    """The ledger that a store offers, if it does."""
    ledger = getattr(store, "ledger", None)
    return ledger if isinstance(ledger, Ledger) else None
