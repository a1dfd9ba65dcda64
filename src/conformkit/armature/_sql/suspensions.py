"""Suspended invocations in SQL."""

from collections.abc import Iterable

from conformkit.armature._sql.database import Mode
from conformkit.armature._sql.ledger import SQLStore, reporting_damage
from conformkit.armature.lifecycle.records import invocation_lease
from conformkit.armature.serialization import decode_record, encode_record
from conformkit.armature.suspension.records import SuspensionRecord, SuspensionStore

_SAVE = """INSERT INTO @suspensions VALUES (?, ?, ?, 0, ?, ?, ?) ON CONFLICT (invocation_id) DO UPDATE
           SET suspension_id = excluded.suspension_id, record = excluded.record, claimed = 0,
               signal_id = excluded.signal_id, session_id = excluded.session_id, suspended_at = excluded.suspended_at"""
_THIS_PAUSE = "invocation_id = ? AND suspension_id = ?"


class SQLSuspensionStore(SQLStore, SuspensionStore):
    """A row for each pause."""

    async def save(self, record: SuspensionRecord) -> None:
        details = (encode_record(record), record.descriptor.signal_id, record.session_id, record.suspended_at)
        await self._change_pause(_SAVE, record, *details)

    async def load(self, invocation_id: str) -> SuspensionRecord | None:
        found = await self._select(invocation_lease(invocation_id), "invocation_id = ? AND claimed = 0", invocation_id)
        return next(iter(found), None)

    async def claim(self, record: SuspensionRecord) -> bool:
        return await self._change_pause(
            f"UPDATE @suspensions SET claimed = 1 WHERE {_THIS_PAUSE} AND claimed = 0", record
        )

    async def release(self, record: SuspensionRecord) -> None:
        await self._change_pause(
            f"DELETE FROM @suspensions WHERE {_THIS_PAUSE} AND claimed = 1", record, mode="repeatable"
        )

    async def claimed(self) -> Iterable[SuspensionRecord]:
        return await self._select("", "claimed = 1")

    async def invocations_awaiting(
        self, signal_id: str | None, suspension_id: str | None, session_id: str | None
    ) -> Iterable[str]:
        """The invocations whose waiting pause has each of the ids that is given."""
        ids = {"signal_id": signal_id, "suspension_id": suspension_id, "session_id": session_id}
        given = {column: value for column, value in ids.items() if value is not None}
        query = "SELECT invocation_id FROM @suspensions WHERE claimed = 0" + "".join(
            f" AND {each} = ?" for each in given
        )
        return [invocation_id for (invocation_id,) in await self._query(str(ids), query, *given.values())]

    async def list(self) -> Iterable[SuspensionRecord]:
        return await self._select("", "claimed = 0")

    async def delete(self, invocation_id: str) -> None:
        statement = "DELETE FROM @suspensions WHERE invocation_id = ?"
        await self._change(invocation_lease(invocation_id), statement, invocation_id)

    async def _change_pause(
        self, statement: str, record: SuspensionRecord, *values: object, mode: Mode = "write"
    ) -> bool:
        invocation_id = record.invocation_id
        return await self._change(
            invocation_lease(invocation_id), statement, invocation_id, record.suspension_id, *values, mode=mode
        )

    async def _select(self, key: str, condition: str, *values: object) -> Iterable[SuspensionRecord]:
        query = f"SELECT invocation_id, record FROM @suspensions WHERE {condition} ORDER BY suspended_at"
        return [self._decode(*row) for row in await self._query(key, query, *values)]

    def _decode(self, invocation_id: str, stored: bytes) -> SuspensionRecord:
        with reporting_damage(self._database, f"the suspension of {invocation_id!r}"):
            return decode_record(SuspensionRecord, stored)
