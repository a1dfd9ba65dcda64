"""Leases and the status of invocations in SQL, and the base of the stores whose writes depend on them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Self, TypeVar

from conformkit.armature._sql.database import Connection, Database, Mode
from conformkit.armature._stored import describe
from conformkit.armature.errors import StoreError
from conformkit.armature.lifecycle import Lease, LeaseLost, LedgerEntry, required_leases
from conformkit.armature.lifecycle.records import invocation_lease
from conformkit.armature.serialization import decode_record, encode_record

T = TypeVar("T")

HAS_LIVE_LEASE = f"""EXISTS (SELECT 1 FROM @leases WHERE name = '{invocation_lease("")}' || invocation_id
                     AND expires_at > @now)"""
"""A condition on a row of `invocations`."""


class SQLLedger:
    """The ledger of a SQL store."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def __eq__(self, other: object) -> bool:
        return other is self or (isinstance(other, SQLLedger) and other._database.identity == self._database.identity)

    def __hash__(self) -> int:
        return hash(self._database.identity)

    async def acquire(self, lease: Lease, *entries: LedgerEntry) -> Lease:
        take = """INSERT INTO @leases AS held VALUES (?, ?, ?, ?, @now + ?) ON CONFLICT (name) DO UPDATE
                  SET token = excluded.token, holder = excluded.holder, seconds = excluded.seconds,
                      expires_at = excluded.expires_at
                  WHERE held.token = excluded.token OR held.expires_at <= @now"""
        work = _with_entries(take, (lease.name, lease.token, lease.holder, *[float(lease.seconds)] * 2), entries)

        def acquire(db: Connection) -> Lease:
            work(db)
            query = "SELECT token, holder, seconds, expires_at FROM @leases WHERE name = ?"
            [(token, holder, seconds, expires_at)] = db.execute(query, (lease.name,)).fetchall()
            return Lease(name=lease.name, token=token, holder=holder, seconds=seconds, expires_at=expires_at)

        return await self._database.run(lease.name, "repeatable", acquire)

    async def renew(self, lease: Lease, *entries: LedgerEntry) -> bool:
        extend = "UPDATE @leases SET expires_at = @now + seconds WHERE name = ? AND token = ?"
        work = _with_entries(extend, (lease.name, lease.token), entries)
        return await self._database.run(lease.name, "repeatable", work)

    async def release(self, lease: Lease, *entries: LedgerEntry) -> bool:
        work = _with_entries("DELETE FROM @leases WHERE name = ? AND token = ?", (lease.name, lease.token), entries)
        return await self._database.run(lease.name, "write", work)

    async def load(self, invocation_id: str) -> LedgerEntry | None:
        query = "SELECT entry FROM @invocations WHERE invocation_id = ?"
        key = invocation_lease(invocation_id)
        rows = await self._database.run(key, "read", lambda db: db.execute(query, (invocation_id,)).fetchall())
        return decode_entry(self._database, invocation_id, rows[0][0]) if rows else None

    async def abandoned(self, graph: str) -> Iterable[str]:
        query = (
            f"SELECT invocation_id FROM @invocations WHERE graph = ? AND status = 'running' AND NOT {HAS_LIVE_LEASE}"
        )
        rows = await self._database.run(graph, "read", lambda db: db.execute(query, (graph,)).fetchall())
        return [invocation_id for (invocation_id,) in rows]

    async def delete(self, invocation_id: str) -> None:
        statement = "DELETE FROM @invocations WHERE invocation_id = ?"
        await self.write(invocation_lease(invocation_id), lambda db: db.execute(statement, (invocation_id,)).rowcount)

    async def write(self, key: str, work: Callable[[Connection], T], mode: Mode = "write") -> T:
        """Do a store's work in one transaction with the check of the leases on which it depends."""
        leases = required_leases(self)

        def checked(db: Connection) -> T:
            for lease in leases:
                query = "SELECT 1 FROM @leases WHERE name = ? AND token = ? @locked"
                if not db.execute(query, (lease.name, lease.token)).fetchall():
                    raise LeaseLost(lease.name)
            return work(db)

        return await self._database.run(key, mode, checked)


def _with_entries(
    statement: str, values: Sequence[object], entries: Iterable[LedgerEntry]
) -> Callable[[Connection], bool]:
    """Work that runs a statement on a lease and, only if that changed it, saves the entries."""
    rows = [(entry.invocation_id, entry.graph, entry.status, encode_record(entry)) for entry in entries]
    save = """INSERT INTO @invocations VALUES (?, ?, ?, ?) ON CONFLICT (invocation_id) DO UPDATE
              SET graph = excluded.graph, status = excluded.status, entry = excluded.entry"""

    def work(db: Connection) -> bool:
        is_ours = db.execute(statement, values).rowcount > 0
        for row in rows if is_ours else ():
            db.execute(save, row)
        return is_ours

    return work


class SQLStore:
    """A store on a database, which is reached at the first use. `async with` closes it afterwards."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self.ledger = SQLLedger(database)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self._database.location!r})"

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        """Close the connections. Using the store again reopens them."""
        await self._database.aclose()

    async def _query(self, key: str, query: str, *values: object) -> list[tuple[Any, ...]]:
        return await self._database.run(key, "read", lambda db: db.execute(query, values).fetchall())

    async def _change(self, key: str, statement: str, *values: object, mode: Mode = "write") -> bool:
        """Whether the statement changed a row."""
        return await self.ledger.write(key, lambda db: db.execute(statement, values).rowcount > 0, mode)


def decode_entry(database: Database, invocation_id: str, stored: bytes) -> LedgerEntry:
    """An entry as `invocations` holds it. Raises `StoreError` if it is damaged."""
    with reporting_damage(database, f"the status of {invocation_id!r}"):
        return decode_record(LedgerEntry, stored)


@contextmanager
def reporting_damage(database: Database, subject: str) -> Iterator[None]:
    """Report a failure to read what the database holds as the database's."""
    try:
        yield
    except (ValueError, LookupError, TypeError) as error:
        raise StoreError(database.location, f"{subject} is damaged: {describe(error)}") from error
