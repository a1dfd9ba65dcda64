"""Holding a lease, and making writes that depend on it."""

import asyncio
import logging
import os
import platform
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from contextvars import Context, ContextVar
from pathlib import Path
from typing import TypeVar
from uuid import uuid4

from conformkit.armature.lifecycle.errors import LeaseLost
from conformkit.armature.lifecycle.records import Lease, Ledger, LedgerEntry

T = TypeVar("T")

_log = logging.getLogger(__name__)

_RENEWALS_PER_LEASE = 3
_FIRST_WAIT_SECONDS = 0.005
_LONGEST_WAIT_SECONDS = 0.1

# Not an argument of `save`, so that it passes through any wrapper that a user has put around a store.
_REQUIRED: ContextVar[tuple["HeldLease", ...]] = ContextVar("armature.required_leases", default=())


def required_leases(ledger: Ledger) -> tuple[Lease, ...]:
    """For a store's own use: the leases in this ledger on which the write that it has just been asked for depends."""
    return tuple(held.lease for held in _REQUIRED.get() if held.ledger == ledger)


class HeldLease:
    """A lease that this worker wants, and renews from the moment it has it until it gives it up."""

    def __init__(self, ledger: Ledger, name: str, seconds: float) -> None:
        self.ledger = ledger
        self.lease = Lease(name=name, token=uuid4().hex, holder=_this_process(), seconds=seconds)
        self._heartbeat: asyncio.Task[None] | None = None
        self._may_hold = False

    async def try_acquire(self, *entries: LedgerEntry) -> Lease | None:
        """Take the lease, or else return the one that is in the way."""
        self._may_hold = True  # A call that is cancelled may take effect all the same.
        found = await self.ledger.acquire(self.lease, *entries)
        if found.token != self.lease.token:
            self._may_hold = False
            return found
        self._heartbeat = asyncio.create_task(self._keep_alive(), context=Context())
        return None

    async def acquire(self, while_waiting: Callable[[Lease], Awaitable[None]] | None = None) -> None:
        """Wait for the lease. `while_waiting` is shown the one in the way at each try, and gives up by raising."""
        pause = _FIRST_WAIT_SECONDS
        while (rival := await self.try_acquire()) is not None:
            if _is_known_dead(rival.holder):
                await self.ledger.release(rival)
                continue
            if while_waiting is not None:
                await while_waiting(rival)
            await asyncio.sleep(pause)
            pause = min(pause * 2, _LONGEST_WAIT_SECONDS)

    async def confirm(self, *entries: LedgerEntry) -> None:
        """Renew the lease now, and save the entries under it. Raises `LeaseLost`."""
        if not await self.ledger.renew(self.lease, *entries):
            raise LeaseLost(self.lease.name)

    async def release(self, *entries: LedgerEntry) -> bool:
        """Give the lease up, and save the entries under it. Returns false if it had been lost."""
        if self._heartbeat is not None:
            self._heartbeat.cancel()
        may_hold, self._may_hold = self._may_hold, False
        # Even a second cancellation must not keep others waiting until the lease lapses.
        return may_hold and await asyncio.shield(self.ledger.release(self.lease, *entries))

    async def release_quietly(self, *entries: LedgerEntry) -> None:
        """`release`, for when the work is over. If the store fails, the lease lapses, and the work's outcome stands."""
        try:
            await self.release(*entries)
        except Exception:
            _log.warning("cannot release the lease on %s", self.lease.name, exc_info=True)

    async def _keep_alive(self) -> None:
        is_held = True
        while is_held:
            await asyncio.sleep(self.lease.seconds / _RENEWALS_PER_LEASE)
            try:
                is_held = await self.ledger.renew(self.lease)
            except Exception:
                _log.warning("cannot renew the lease on %s", self.lease.name, exc_info=True)


async def fenced(store: object, leases: Iterable[HeldLease | None], write: Callable[[], Awaitable[T]]) -> T:
    """Make a write only if the leases are still held. Raises `LeaseLost`.

    A store checks those of its own ledger in the same transaction. Any other is renewed just before.
    """
    required = tuple(held for held in leases if held is not None)
    for held in required:
        if held.ledger != getattr(store, "ledger", None):
            await held.confirm()
    token = _REQUIRED.set(required)
    try:
        return await write()
    finally:
        _REQUIRED.reset(token)


def is_this_process(holder: str) -> bool:
    """Whether the holder of a lease is the process that asks."""
    return holder == _this_process()


def _this_process() -> str:
    return f"{_HOST} {os.getpid()} {_STARTED}"


def _is_known_dead(holder: str) -> bool:
    """Whether the holder was a process of this host that has ended. There is then no need to wait for the lapse."""
    host, _, process = holder.partition(" ")
    if host != _HOST or os.name != "posix":
        return False
    try:
        os.kill(int(process.partition(" ")[0]), 0)  # Signal 0 only asks whether it exists.
    except (OSError, ValueError) as error:
        return isinstance(error, ProcessLookupError)
    return False


def _host() -> str:
    """Containers may share a host's name and not its process ids, and cloned machines may share both."""
    with suppress(OSError):
        boot = Path("/proc/sys/kernel/random/boot_id").read_text()[:8]
        return f"{platform.node()}/{boot}/{Path('/proc/self/ns/pid').stat().st_ino}"
    return platform.node()


_HOST = _host()
_STARTED = uuid4().hex[:8]  # A restarted container has the process id of the one before.
