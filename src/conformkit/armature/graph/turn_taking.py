"""Letting the turns of one session run one at a time (sessions §8.3, harness-chat §5.3)."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from weakref import WeakValueDictionary

from msgspec import Struct

from conformkit.armature._stored import describe
from conformkit.armature.lifecycle import Ledger
from conformkit.armature.lifecycle.fencing import HeldLease
from conformkit.armature.sessions import SessionLoadFailed


class Turn(Struct):
    """One task's hold on a session. Without a lease, it holds only against the other tasks of its graph."""

    task: object
    lease: HeldLease | None
    is_running: bool = False


class Turns:
    """The queue for each session: in order of arrival within a process, and through a lease between processes."""

    def __init__(self, ledger: Ledger | None, lease_seconds: float) -> None:
        self._ledger = ledger
        self._lease_seconds = lease_seconds
        self._queues: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._taken: dict[str, Turn] = {}

    def held(self, session_id: str) -> Turn | None:
        """The turn that the calling task has already."""
        turn = self._taken.get(session_id)
        return turn if turn is not None and turn.task is asyncio.current_task() else None

    @asynccontextmanager
    async def take(self, session_id: str) -> AsyncIterator[Turn]:
        """Wait until the session is free, and keep it for the length of the block."""
        if (turn := self.held(session_id)) is not None:
            if turn.is_running:
                raise RuntimeError(f"a node of session {session_id!r} started another of its turns, which would wait")
            yield turn
            return
        async with self._queues.setdefault(session_id, asyncio.Lock()), self._leased(session_id) as lease:
            turn = self._taken[session_id] = Turn(asyncio.current_task(), lease)
            try:
                yield turn
            finally:
                del self._taken[session_id]

    @asynccontextmanager
    async def _leased(self, session_id: str) -> AsyncIterator[HeldLease | None]:
        if self._ledger is None:
            yield None
            return
        lease = HeldLease(self._ledger, f"session/{session_id}", self._lease_seconds)
        try:
            try:
                await lease.acquire()
            except Exception as error:
                raise SessionLoadFailed(session_id, describe(error)) from error
            yield lease
        finally:
            await lease.release_quietly()
