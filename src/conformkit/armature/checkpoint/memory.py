"""Checkpoints in memory."""

from collections.abc import Iterable

from conformkit.armature.checkpoint.records import CheckpointFilter, CheckpointRecord, CheckpointSummary
from conformkit.armature.suspension.memory import InMemorySuspensionStore


class InMemoryCheckpointer:
    """Keeps live records until the process ends. It takes any state, and so cannot migrate one."""

    def __init__(self, *, fan_out_flush_every: int = 1) -> None:
        self.fan_out_flush_every = fan_out_flush_every
        self.suspensions = InMemorySuspensionStore()
        self._records: dict[str, CheckpointRecord] = {}

    async def save(self, invocation_id: str, record: CheckpointRecord) -> None:
        self._records[invocation_id] = record

    async def load(self, invocation_id: str) -> CheckpointRecord | None:
        return self._records.get(invocation_id)

    async def list(self, filter: CheckpointFilter | None = None) -> Iterable[CheckpointSummary]:
        """The invocations that have a record, the latest save last."""
        wanted = filter.correlation_id if filter else None
        summaries = [
            CheckpointSummary(key, record.correlation_id, record.last_saved_at, len(record.completed_positions))
            for key, record in self._records.items()
            if wanted in (None, record.correlation_id)
        ]
        return sorted(summaries, key=lambda summary: summary.last_saved_at)

    async def delete(self, invocation_id: str) -> None:
        self._records.pop(invocation_id, None)
