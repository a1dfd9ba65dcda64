"""Checkpoints in PostgreSQL."""

from functools import cache
from itertools import chain

from conformkit.armature._sql.checkpoints import REPLACING_ITEMS, UPDATE_HEAD, Change, SQLCheckpointer
from conformkit.armature._sql.postgres import PostgresDatabase, Shortcut
from conformkit.armature.checkpoint.records import CheckpointRecord
from conformkit.armature.lifecycle import required_leases
from conformkit.armature.lifecycle.records import invocation_lease
from conformkit.armature.suspension.postgres import PostgresSuspensionStore

_MOST_ITEMS_IN_A_STATEMENT = 32


class PostgresCheckpointer(SQLCheckpointer):
    """Keeps records as JSON, which can be migrated, for workers on any number of hosts.

    `conninfo` is a URL or a libpq connection string. The store opens up to `connections` as it needs them, and waits
    `reconnect_timeout` seconds for a server that has gone. A state that would not come back equal is refused.
    With `fan_out_flush_every = n`, a crash may lose up to n - 1 saves from inside a fan-out, whose work then reruns.

    Raises `ImportError` without the extra `postgres`, and `ValueError` for a malformed `conninfo`. Each method raises
    `StoreError` if the database cannot be used.
    """

    _database: PostgresDatabase

    def __init__(
        self, conninfo: str, *, connections: int = 4, reconnect_timeout: float = 15.0, fan_out_flush_every: int = 1
    ) -> None:
        lanes = connections - 1 if connections > 1 else connections  # One of several is the shortcut.
        self.suspensions = PostgresSuspensionStore(conninfo, connections=lanes, reconnect_timeout=reconnect_timeout)
        super().__init__(self.suspensions._database, fan_out_flush_every)
        self._shortcut = Shortcut(self._database) if lanes < connections else None

    async def aclose(self) -> None:
        """Close the connections. Using the store again reopens them."""
        await super().aclose()
        if self._shortcut is not None:
            await self._shortcut.close_if_idle()

    async def _amend(self, invocation_id: str, change: Change, before: CheckpointRecord) -> bool:
        """The usual save is one round trip. A lost lease makes it miss, and the full save that follows says so."""
        if change.cuts or not 0 < len(change.items) <= _MOST_ITEMS_IN_A_STATEMENT:
            return await super()._amend(invocation_id, change, before)
        leases = [(lease.name, lease.token) for lease in required_leases(self.ledger)]
        statement = _amending(len(leases), len(change.items))
        items = (item[1:] for item in change.items)
        values = (*change.head, before.last_saved_at, *chain(*leases, *items))
        if self._shortcut is not None and (count := await self._shortcut.attempt(statement, values)) is not None:
            return count > 0
        key = invocation_lease(invocation_id)
        return await self._database.run(key, "statement", lambda db: db.execute(statement, values).rowcount > 0)


@cache
def _amending(leases: int, items: int) -> str:
    held = " AND EXISTS (SELECT 1 FROM @leases WHERE name = ? AND token = ? @locked)" * leases
    rows = ", ".join(["(?::text, ?::integer, ?::bytea)"] * items)
    return f"""WITH head AS ({UPDATE_HEAD}{held} RETURNING invocation_id)
               INSERT INTO @checkpoint_items SELECT * FROM head, (VALUES {rows}) AS changed {REPLACING_ITEMS}"""
