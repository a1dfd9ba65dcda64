"""One worker's hold on one invocation, and the steps of the life cycle that it makes.

                     ┌──────────────── signal ───────────────┐
                     ▼                                       │
        start ──▶ running ──▶ completed, failed, or ──▶ paused
                     │                  │
                 abandoned ── resume ───┴──▶ superseded, by a new invocation that is running

Whatever changes an invocation's records does so under its lease. The three stores need not share a transaction: the
status is `running` from before the first write of a step until after the last. So a crash between two writes leaves
the invocation abandoned, and whoever takes its lease next sees from the records how far the step got.
"""

import logging
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from dataclasses import replace
from typing import Any, TypeVar

from conformkit.armature._place import Lineage
from conformkit.armature.checkpoint import CheckpointRecord
from conformkit.armature.checkpoint._journal import with_tuples
from conformkit.armature.graph.persistence import Mark, Session, Stores
from conformkit.armature.graph.state import Schema
from conformkit.armature.lifecycle import InvocationConflict, Lease, LeaseLost, LedgerEntry, Status
from conformkit.armature.lifecycle.fencing import HeldLease, fenced, is_this_process
from conformkit.armature.lifecycle.records import invocation_lease
from conformkit.armature.suspension import SuspensionRecord

T = TypeVar("T")

_log = logging.getLogger(__name__)


class Tenure:
    """The leases that one call of `run` holds. If the graph has no ledger, there is no lease on the invocation."""

    def __init__(self, stores: Stores, schema: Schema[Any]) -> None:
        self.stores = stores
        self.lease: HeldLease | None = None
        self.entry: LedgerEntry | None = None
        """What the ledger says of the invocation whose lease is held."""
        self.session: Session | None = None
        self.is_recovery = False
        self.has_begun = False
        """Whether this worker has made the invocation `running`, and so owes it an ending."""
        self._schema = schema
        self._held: AsyncExitStack | None = None

    async def close(self) -> None:
        """Give up what is still held. An invocation that is left `running` is abandoned."""
        if self.lease is not None:
            await self.lease.release_quietly()
        if self._held is not None:
            await self._held.aclose()

    def write(self, store: object, write: Callable[[], Awaitable[T]]) -> Awaitable[T]:
        """Make a write, unless the lease on the invocation has been lost."""
        return write() if self.lease is None else fenced(store, (self.lease,), write)

    async def open_session(self, session_id: str | None, mark: Mark | None = None) -> Session | None:
        """Bind the invocation to its session, after waiting for its turn if it takes turns."""
        stores, settings, turn = self.stores, self.stores.sessions, None
        if settings is None or session_id is None:
            return None
        if settings.take_turns or (mark and mark["takes_turns"]) or stores.turns.held(session_id):
            self._held = AsyncExitStack()
            turn = await self._held.enter_async_context(stores.turns.take(session_id))
            turn.is_running = True
            self._held.callback(setattr, turn, "is_running", False)
        self.session = Session(session_id, settings, stores.session_migrations, self._schema, turn, lambda: self.lease)
        return self.session

    async def take(self, invocation_id: str, while_waiting: Callable[[Lease], Awaitable[None]] | None = None) -> None:
        """Take an invocation's lease. By default, wait for a dead holder's to lapse, and refuse if the holder lives."""
        if (lease := await self._want(invocation_id)) is not None:
            await lease.acquire(while_waiting or _unless_alive(invocation_id))
            self.entry = await lease.ledger.load(invocation_id)

    async def take_latest(self, invocation_id: str) -> str:
        """`take` the last of the invocations that superseded this one in turn, and return its id."""
        await self.take(invocation_id)
        while self.entry is not None and self.entry.successor is not None:
            await self.take(invocation_id := self.entry.successor)
        return invocation_id

    async def take_abandoned(self, invocation_id: str) -> LedgerEntry | None:
        """Take an invocation to recover it. Returns None if another worker has it, or has dealt with it."""
        lease = await self._want(invocation_id)
        if lease is None or await lease.try_acquire() is not None:
            return None
        self.entry, self.is_recovery = await lease.ledger.load(invocation_id), True
        return self.entry if self.entry is not None and self.entry.status == "running" else None

    async def begin(self, lineage: Lineage, opening: CheckpointRecord | None, is_named: bool) -> None:
        """Start a new invocation. Only an id that the caller named can be in use."""
        invocation_id = lineage.invocation_id
        if is_named:
            await self.take(invocation_id)
            await self._require_unused(invocation_id)
        if opening is None or self.stores.ledger is None:
            return
        entry = self._running(lineage, opening=with_tuples(opening))
        if self.lease is not None:
            await self.lease.confirm(entry)
        elif (lease := await self._want(invocation_id)) is not None:
            await lease.try_acquire(entry)
        self.entry, self.has_begun = entry, True

    async def reopen(self, pause: SuspensionRecord) -> None:
        """Go from `paused` to `running`, before the pause is claimed."""
        if self.lease is not None:
            entry = self._running(pause, predecessor=self.entry and self.entry.predecessor)
            await self.lease.confirm(entry)
            self.entry, self.has_begun = entry, True

    async def supersede(self, old_id: str, lineage: Lineage, opening: CheckpointRecord) -> None:
        """Hand over, in one write, from the invocation whose lease is held to the one that resumes it."""
        if (old := self.lease) is None:
            return
        before = self.entry or replace(self._running(lineage), invocation_id=old_id)
        superseded = replace(before, status="superseded", successor=lineage.invocation_id, opening=None)
        recoveries = before.recoveries + 1 if self.is_recovery else 0
        entry = self._running(lineage, predecessor=old_id, recoveries=recoveries, opening=with_tuples(opening))
        self.lease = HeldLease(old.ledger, invocation_lease(lineage.invocation_id), self.stores.lease_seconds)
        try:
            await self.lease.try_acquire()
            if not await old.release(superseded, entry):
                raise LeaseLost(old.lease.name)
        finally:
            await old.release_quietly()
        self.entry, self.has_begun = entry, True

    async def end(self, status: Status, *, keep_opening: bool = False) -> None:
        """Record how the invocation ended. If the ledger fails, the outcome stands and the invocation is abandoned."""
        lease, entry, self.has_begun = self.lease, self.entry, False
        if lease is None or entry is None:
            return
        if self.stores.checkpointer is not None:
            await lease.release_quietly(replace(entry, status=status, opening=entry.opening if keep_opening else None))
            return
        try:  # Without checkpoints, nobody would ever delete the entry.
            await self.forget()
        except Exception:
            _log.warning("cannot record the end of invocation %r", entry.invocation_id, exc_info=True)

    async def forget(self) -> None:
        """Delete the invocation's entry, so that no recovery looks at it."""
        lease, entry = self.lease, self.entry
        if lease is not None and entry is not None:
            await self.write(lease.ledger, lambda: lease.ledger.delete(entry.invocation_id))

    async def let_go(self) -> None:
        """Release the invocation's lease, and change nothing."""
        lease, self.lease, self.entry = self.lease, None, None
        if lease is not None:
            await lease.release_quietly()

    async def _require_unused(self, invocation_id: str) -> None:
        """Refuse the id whose lease is held if it is paused, or if what superseded it is running or paused."""
        entry, ledger, latest = self.entry, self.stores.ledger, invocation_id
        while ledger is not None and entry is not None and entry.successor is not None:
            entry = await ledger.load(latest := entry.successor)
        subject = "it" if latest == invocation_id else f"it goes on as {latest!r}, which"
        if await self.stores.suspensions.load(latest) is not None:
            raise InvocationConflict(invocation_id, f"{subject} is paused; send its signal, or delete the pause")
        if latest != invocation_id and entry is not None and entry.status == "running":
            raise InvocationConflict(invocation_id, f"{subject} is running")

    async def _want(self, invocation_id: str) -> HeldLease | None:
        await self.let_go()
        if self.stores.ledger is not None:
            self.lease = HeldLease(self.stores.ledger, invocation_lease(invocation_id), self.stores.lease_seconds)
        return self.lease

    def _running(self, ids: Lineage | SuspensionRecord, **details: Any) -> LedgerEntry:
        return LedgerEntry(
            invocation_id=ids.invocation_id,
            correlation_id=ids.correlation_id,
            session_id=ids.session_id,
            graph=self.stores.graph_key,
            status="running",
            **details,
        )


def _unless_alive(invocation_id: str) -> Callable[[Lease], Awaitable[None]]:
    """A holder shows that it lives by renewing its lease."""
    seen: set[Lease] = set()

    async def check(rival: Lease) -> None:
        seen.add(rival)
        if len(seen) > 1 or is_this_process(rival.holder):
            raise InvocationConflict(invocation_id, f"it is running on {rival.holder.partition('/')[0]}")

    return check
