"""Suspended invocations in SQLite."""

from collections.abc import Iterable
from functools import cache

from pydantic import TypeAdapter

from conformkit.armature._database import SQLiteStore
from conformkit.armature._stored import describe, encode
from conformkit.armature.errors import StoreError
from conformkit.armature.suspension.records import SuspensionRecord


class SQLiteSuspensionStore(SQLiteStore):
    """Keeps records in a file, as JSON. Any number of processes on one host may share it."""

    async def save(self, record: SuspensionRecord) -> None:
        row = (record.invocation_id, record.suspension_id, encode(record))
        await self._write(lambda db: db.execute("INSERT OR REPLACE INTO suspensions VALUES (?, ?, ?)", row).rowcount)

    async def load(self, invocation_id: str) -> SuspensionRecord | None:
        query = "SELECT invocation_id, record FROM suspensions WHERE invocation_id = ?"
        rows = await self._read(lambda db: db.execute(query, (invocation_id,)).fetchall())
        return self._decode(*rows[0]) if rows else None

    async def claim(self, record: SuspensionRecord) -> bool:
        query = "DELETE FROM suspensions WHERE invocation_id = ? AND suspension_id = ?"
        return await self._write(
            lambda db: db.execute(query, (record.invocation_id, record.suspension_id)).rowcount > 0
        )

    async def list(self) -> Iterable[SuspensionRecord]:
        query = "SELECT invocation_id, record FROM suspensions ORDER BY rowid"
        return [self._decode(*row) for row in await self._read(lambda db: db.execute(query).fetchall())]

    async def delete(self, invocation_id: str) -> None:
        query = "DELETE FROM suspensions WHERE invocation_id = ?"
        await self._write(lambda db: db.execute(query, (invocation_id,)).rowcount)

    def _decode(self, invocation_id: str, stored: bytes) -> SuspensionRecord:
        try:
            return _record_type().validate_json(stored)
        except ValueError as error:
            raise StoreError(self.path, f"the suspension of {invocation_id!r} is damaged: {describe(error)}") from error


@cache
def _record_type() -> TypeAdapter[SuspensionRecord]:
    return TypeAdapter(SuspensionRecord)
