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
        query = "INSERT OR REPLACE INTO suspensions VALUES (?, ?, ?, 0)"
        await self._change(query, record.invocation_id, record.suspension_id, encode(record))

    async def load(self, invocation_id: str) -> SuspensionRecord | None:
        return next(iter(await self._select("invocation_id = ? AND NOT claimed", invocation_id)), None)

    async def claim(self, record: SuspensionRecord) -> bool:
        query = "UPDATE suspensions SET claimed = 1 WHERE invocation_id = ? AND suspension_id = ? AND NOT claimed"
        return await self._change(query, record.invocation_id, record.suspension_id)

    async def release(self, record: SuspensionRecord) -> None:
        query = "DELETE FROM suspensions WHERE invocation_id = ? AND suspension_id = ? AND claimed"
        await self._change(query, record.invocation_id, record.suspension_id)

    async def claimed(self) -> Iterable[SuspensionRecord]:
        return await self._select("claimed")

    async def list(self) -> Iterable[SuspensionRecord]:
        return await self._select("NOT claimed")

    async def delete(self, invocation_id: str) -> None:
        await self._change("DELETE FROM suspensions WHERE invocation_id = ?", invocation_id)

    async def _change(self, query: str, *values: object) -> bool:
        """Whether the statement changed a row."""
        return await self._write(lambda db: db.execute(query, values).rowcount > 0)

    async def _select(self, condition: str, *values: object) -> Iterable[SuspensionRecord]:
        query = f"SELECT invocation_id, record FROM suspensions WHERE {condition} ORDER BY rowid"
        return [self._decode(*row) for row in await self._read(lambda db: db.execute(query, values).fetchall())]

    def _decode(self, invocation_id: str, stored: bytes) -> SuspensionRecord:
        try:
            return _record_type().validate_json(stored)
        except ValueError as error:
            raise StoreError(self.path, f"the suspension of {invocation_id!r} is damaged: {describe(error)}") from error


@cache
def _record_type() -> TypeAdapter[SuspensionRecord]:
    return TypeAdapter(SuspensionRecord)
