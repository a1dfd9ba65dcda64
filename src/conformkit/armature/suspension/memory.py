"""Suspended invocations in memory."""

from collections.abc import Iterable

from conformkit.armature.suspension.records import SuspensionRecord


class InMemorySuspensionStore:
    """Keeps live records until the process ends."""

    def __init__(self) -> None:
        self._records: dict[str, SuspensionRecord] = {}

    async def save(self, record: SuspensionRecord) -> None:
        self._records[record.invocation_id] = record

    async def load(self, invocation_id: str) -> SuspensionRecord | None:
        return self._records.get(invocation_id)

    async def claim(self, record: SuspensionRecord) -> bool:
        held = self._records.get(record.invocation_id)
        if held is None or held.suspension_id != record.suspension_id:
            return False
        del self._records[record.invocation_id]
        return True

    async def list(self) -> Iterable[SuspensionRecord]:
        return tuple(self._records.values())

    async def delete(self, invocation_id: str) -> None:
        self._records.pop(invocation_id, None)
