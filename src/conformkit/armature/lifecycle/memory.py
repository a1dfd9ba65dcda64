"""A ledger in memory."""

import time
from collections.abc import Iterable
from dataclasses import replace

from conformkit.armature.lifecycle.errors import LeaseLost
from conformkit.armature.lifecycle.fencing import required_leases
from conformkit.armature.lifecycle.records import Lease, Ledger, LedgerEntry, invocation_lease


class InMemoryLedger(Ledger):
    """Keeps leases and entries until the process ends."""

    def __init__(self) -> None:
        self._leases: dict[str, Lease] = {}
        self._entries: dict[str, LedgerEntry] = {}

    async def acquire(self, lease: Lease, *entries: LedgerEntry) -> Lease:
        if self._holds(lease) or not self.is_live(lease.name):
            self._extend(lease, entries)
        return self._leases[lease.name]

    async def renew(self, lease: Lease, *entries: LedgerEntry) -> bool:
        if is_held := self._holds(lease):
            self._extend(lease, entries)
        return is_held

    async def release(self, lease: Lease, *entries: LedgerEntry) -> bool:
        if is_held := self._holds(lease):
            self._extend(lease, entries)
            del self._leases[lease.name]
        return is_held

    async def load(self, invocation_id: str) -> LedgerEntry | None:
        return self._entries.get(invocation_id)

    async def abandoned(self, graph: str) -> Iterable[str]:
        return [
            key
            for key, entry in self._entries.items()
            if (entry.graph, entry.status) == (graph, "running") and not self.is_live(invocation_lease(key))
        ]

    async def delete(self, invocation_id: str) -> None:
        self.require_leases()
        self._entries.pop(invocation_id, None)

    def require_leases(self) -> None:
        """For a store to call before a write, with no `await` between the two. Raises `LeaseLost`."""
        for lease in required_leases(self):
            if not self._holds(lease):
                raise LeaseLost(lease.name)

    def entries(self) -> Iterable[LedgerEntry]:
        """Those of all the invocations that it has followed."""
        return self._entries.values()

    def is_live(self, name: str) -> bool:
        """Whether someone has this lease, and it has not lapsed."""
        return name in self._leases and self._leases[name].expires_at > time.time()

    def _holds(self, lease: Lease) -> bool:
        return lease.name in self._leases and self._leases[lease.name].token == lease.token

    def _extend(self, lease: Lease, entries: Iterable[LedgerEntry]) -> None:
        self._leases[lease.name] = replace(lease, expires_at=time.time() + lease.seconds)
        self._entries.update((entry.invocation_id, entry) for entry in entries)
