"""Suspended invocations in memory."""

from collections.abc import Iterable, Mapping

from conformkit.armature.lifecycle import InMemoryLedger
from conformkit.armature.suspension.records import SuspensionRecord, SuspensionStore


class InMemorySuspensionStore(SuspensionStore):
    """Keeps live records until the process ends."""

    def __init__(self) -> None:
        self.ledger = InMemoryLedger()
        self._records: dict[str, SuspensionRecord] = {}
        self._claimed: dict[str, SuspensionRecord] = {}

    async def save(self, record: SuspensionRecord) -> None:
        self.ledger.require_leases()
        self._claimed.pop(record.invocation_id, None)
        self._records[record.invocation_id] = record

    async def load(self, invocation_id: str) -> SuspensionRecord | None:
        return self._records.get(invocation_id)

    async def claim(self, record: SuspensionRecord) -> bool:
        self.ledger.require_leases()
        if not _holds(self._records, record):
            return False
        self._claimed[record.invocation_id] = self._records.pop(record.invocation_id)
        return True

    async def release(self, record: SuspensionRecord) -> None:
        self.ledger.require_leases()
        if _holds(self._claimed, record):
            del self._claimed[record.invocation_id]

    async def claimed(self) -> Iterable[SuspensionRecord]:
        return tuple(self._claimed.values())

    async def list(self) -> Iterable[SuspensionRecord]:
        return sorted(self._records.values(), key=lambda record: record.suspended_at)

    async def delete(self, invocation_id: str) -> None:
        self._records.pop(invocation_id, None)
        self._claimed.pop(invocation_id, None)


def _holds(records: Mapping[str, SuspensionRecord], record: SuspensionRecord) -> bool:
    held = records.get(record.invocation_id)
    return held is not None and held.suspension_id == record.suspension_id
