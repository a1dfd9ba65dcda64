"""Sessions in SQL."""

import time
from collections.abc import Iterable

from pydantic_core import from_json

from conformkit.armature._sql.database import Connection
from conformkit.armature._sql.ledger import SQLStore, reporting_damage
from conformkit.armature._stored import encode
from conformkit.armature.sessions.records import (
    SessionFilter,
    SessionRecord,
    SessionStore,
    SessionSummary,
    next_version,
)

_SAVE = """INSERT INTO @sessions AS held VALUES (?, ?, 1, ?, ?, ?, ?) ON CONFLICT (session_id) DO UPDATE
           SET schema_version = excluded.schema_version, version = held.version + 1, updated_at = excluded.updated_at,
               state = excluded.state, writers = excluded.writers"""


class SQLSessionStore(SQLStore, SessionStore):
    """A row for each session."""

    async def load(self, session_id: str) -> SessionRecord | None:
        query = """SELECT state, schema_version, version, created_at, updated_at, writers
                   FROM @sessions WHERE session_id = ?"""
        if not (rows := await self._query(session_id, query, session_id)):
            return None
        state, schema, version, created_at, updated_at, writers = rows[0]
        with reporting_damage(self._database, f"session {session_id!r}"):
            data, labels = dict(from_json(state)), tuple(from_json(writers))
        return SessionRecord(session_id, data, schema, version, created_at, updated_at, labels)

    async def save(self, session_id: str, record: SessionRecord, *, expected_version: int | None = None) -> None:
        state, writers = encode(dict(record.state)), encode(record.writers).decode()

        def write(db: Connection) -> None:
            # Writing first locks the row, or its absence. A conflict then rolls the write back.
            now = time.time()
            db.execute(_SAVE, (session_id, record.schema_version, now, now, state, writers))
            if expected_version is not None:
                [(version,)] = db.execute(
                    "SELECT version FROM @sessions WHERE session_id = ?", (session_id,)
                ).fetchall()
                next_version(session_id, version - 1, expected_version)

        await self.ledger.write(session_id, write)

    async def delete(self, session_id: str) -> None:
        await self._change(session_id, "DELETE FROM @sessions WHERE session_id = ?", session_id)

    async def list(self, filter: SessionFilter | None = None) -> Iterable[SessionSummary]:
        """The sessions, in the order of their ids."""
        rows = await self._query("", "SELECT session_id, schema_version, created_at, updated_at FROM @sessions")
        summaries = (SessionSummary(*row) for row in sorted(rows))
        return [summary for summary in summaries if filter is None or filter.admits(summary)]
