"""Sessions in memory."""

import time
from collections.abc import Iterable
from copy import deepcopy

from conformkit.armature.lifecycle import InMemoryLedger
from conformkit.armature.sessions.records import (
    SessionFilter,
    SessionRecord,
    SessionStore,
    SessionSummary,
    next_version,
)


class InMemorySessionStore(SessionStore):
    """Keeps records until the process ends."""

    def __init__(self) -> None:
        self.ledger = InMemoryLedger()
        self._records: dict[str, SessionRecord] = {}

    async def load(self, session_id: str) -> SessionRecord | None:
        return deepcopy(self._records.get(session_id))

    async def save(self, session_id: str, record: SessionRecord, *, expected_version: int | None = None) -> None:
        self.ledger.require_leases()
        now = time.time()
        held = self._records.get(session_id) or SessionRecord(session_id, {}, created_at=now)
        version = next_version(session_id, held.version, expected_version)
        state = deepcopy(dict(record.state))
        self._records[session_id] = SessionRecord(
            session_id, state, record.schema_version, version, held.created_at, now, tuple(record.writers)
        )

    async def delete(self, session_id: str) -> None:
        self._records.pop(session_id, None)

    async def list(self, filter: SessionFilter | None = None) -> Iterable[SessionSummary]:
        """The sessions, in the order of their ids."""
        summaries = (
            SessionSummary(key, record.schema_version, record.created_at, record.updated_at)
            for key, record in sorted(self._records.items())
        )
        return [summary for summary in summaries if filter is None or filter.admits(summary)]
