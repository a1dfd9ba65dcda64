"""Sessions in SQLite."""

import time
from collections.abc import Iterable
from sqlite3 import Connection

from pydantic_core import from_json

from conformkit.armature._database import SQLiteStore
from conformkit.armature._stored import encode
from conformkit.armature.errors import StoreError
from conformkit.armature.sessions.records import SessionFilter, SessionRecord, SessionSummary, next_version


class SQLiteSessionStore(SQLiteStore):
    """Keeps records in a file, as JSON. Any number of processes on one host may share it."""

    async def load(self, session_id: str) -> SessionRecord | None:
        query = "SELECT state, schema_version, version, created_at, updated_at FROM sessions WHERE session_id = ?"
        rows = await self._read(lambda db: db.execute(query, (session_id,)).fetchall())
        if not rows:
            return None
        state, *details = rows[0]
        try:
            return SessionRecord(session_id, dict(from_json(state)), *details)
        except (ValueError, TypeError) as error:
            raise StoreError(self.path, f"session {session_id!r} is damaged: {error}") from error

    async def save(self, session_id: str, record: SessionRecord, *, expected_version: int | None = None) -> None:
        state = encode(dict(record.state))

        def write(db: Connection) -> None:
            now = time.time()
            held = db.execute("SELECT version, created_at FROM sessions WHERE session_id = ?", (session_id,)).fetchall()
            found, created_at = held[0] if held else (0, now)
            version = next_version(session_id, found, expected_version)
            row = (session_id, record.schema_version, version, created_at, now, state)
            db.execute("INSERT OR REPLACE INTO sessions VALUES (?, ?, ?, ?, ?, ?)", row)

        await self._write(write)

    async def delete(self, session_id: str) -> None:
        await self._write(lambda db: db.execute("DELETE FROM sessions WHERE session_id = ?", (session_id,)).rowcount)

    async def list(self, filter: SessionFilter | None = None) -> Iterable[SessionSummary]:
        """The sessions, in the order of their ids."""
        query = "SELECT session_id, schema_version, created_at, updated_at FROM sessions ORDER BY session_id"
        summaries = await self._read(lambda db: [SessionSummary(*row) for row in db.execute(query)])
        return [summary for summary in summaries if filter is None or filter.admits(summary)]
