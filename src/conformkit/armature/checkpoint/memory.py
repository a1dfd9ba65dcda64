"""Checkpoints in memory."""

from collections.abc import Iterable

from conformkit.armature.checkpoint._journal import takes_journals, with_tuples
from conformkit.armature.checkpoint.records import (
    Checkpointer,
    CheckpointFilter,
    CheckpointRecord,
    CheckpointSummary,
    stand_in,
    summary_of,
)
from conformkit.armature.lifecycle.records import invocation_lease
from conformkit.armature.suspension.memory import InMemorySuspensionStore


class InMemoryCheckpointer(Checkpointer):
    """Keeps live records until the process ends. It takes any state, and so cannot migrate one."""

    def __init__(self, *, fan_out_flush_every: int = 1) -> None:
        self.fan_out_flush_every = fan_out_flush_every
        self.suspensions = InMemorySuspensionStore()
        self.ledger = self.suspensions.ledger
        self._records: dict[str, CheckpointRecord] = {}

    @takes_journals
    async def save(self, invocation_id: str, record: CheckpointRecord) -> None:
        self.ledger.require_leases()
        self._records[invocation_id] = record

    async def load(self, invocation_id: str) -> CheckpointRecord | None:
        if invocation_id in self._records:
            return with_tuples(self._records[invocation_id])
        return stand_in(await self.ledger.load(invocation_id))

    async def list(self, filter: CheckpointFilter | None = None) -> Iterable[CheckpointSummary]:
        """The invocations that have a record, the latest save last."""
        stand_ins = {each.invocation_id: record for each in self.ledger.entries() if (record := stand_in(each))}
        records = stand_ins | self._records
        summaries = [summary_of(key, record, await self.ledger.load(key)) for key, record in records.items()]
        wanted = [summary for summary in summaries if filter is None or filter.admits(summary)]
        return sorted(wanted, key=lambda summary: summary.last_saved_at)

    async def delete(self, invocation_id: str) -> None:
        """Forget the record and, unless the invocation is running now, its entry in the ledger."""
        self._records.pop(invocation_id, None)
        if not self.ledger.is_live(invocation_lease(invocation_id)):
            await self.ledger.delete(invocation_id)
