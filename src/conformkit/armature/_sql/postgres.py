"""The PostgreSQL database behind the stores for several hosts: its tables, and connections that outlast a restart."""

import asyncio
import os
import re
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any, TypeVar

from conformkit.armature._sql.database import Connection, Database, Lane, Mode, Rows
from conformkit.armature.errors import StoreError

try:
    import psycopg
    from psycopg.conninfo import conninfo_to_dict, make_conninfo
except ImportError as missing:
    _import_error: ImportError | None = missing
else:
    _import_error = None

T = TypeVar("T")

_MIGRATION_LOCK = int.from_bytes(b"OArm")
_FIRST_WAIT_SECONDS = 0.05
_LONGEST_WAIT_SECONDS = 1.0
_MACROS = {"now": "extract(epoch FROM clock_timestamp())::float8", "locked": "FOR SHARE"}
_DEFAULTS: dict[str, Any] = {
    "application_name": "conformkit",
    "connect_timeout": 10,
    "keepalives_idle": 30,
    "tcp_user_timeout": 30_000,
}

_FORMAT_1 = (
    """CREATE TABLE @checkpoints (invocation_id text PRIMARY KEY, correlation_id text NOT NULL,
       last_saved_at float8 NOT NULL, completed_node_count integer NOT NULL, outline bytea NOT NULL)""",
    """CREATE TABLE @checkpoint_items (invocation_id text, part text, position integer, item bytea NOT NULL,
       PRIMARY KEY (invocation_id, part, position))""",
    """CREATE TABLE @sessions (session_id text PRIMARY KEY, schema_version text NOT NULL, version bigint NOT NULL,
       created_at float8 NOT NULL, updated_at float8 NOT NULL, state bytea NOT NULL, writers text NOT NULL)""",
    """CREATE TABLE @suspensions (invocation_id text PRIMARY KEY, suspension_id text NOT NULL, record bytea NOT NULL,
       claimed integer NOT NULL, signal_id text, session_id text, suspended_at float8 NOT NULL)""",
    "CREATE INDEX ON @suspensions (signal_id, session_id)",
    "CREATE INDEX ON @suspensions (suspension_id)",
    """CREATE TABLE @leases (name text PRIMARY KEY, token text NOT NULL, holder text NOT NULL, seconds float8 NOT NULL,
       expires_at float8 NOT NULL)""",
    """CREATE TABLE @invocations (invocation_id text PRIMARY KEY, graph text NOT NULL, status text NOT NULL,
       entry bytea NOT NULL)""",
    "CREATE INDEX ON @invocations (graph) WHERE status = 'running'",
    "CREATE TABLE @format (version integer NOT NULL)",
    "INSERT INTO @format VALUES (0)",
)
_FORMATS = (_FORMAT_1,)
"""The statements that lead to each format from the one before. A new database goes through them all."""


class PostgresDatabase(Database):
    """Tables named `armature_…` in the connection's current schema, made at the first use."""

    def __init__(self, conninfo: str, connections: int, reconnect_timeout: float) -> None:
        if _import_error is not None:
            raise ImportError("the PostgreSQL stores need the extra `postgres` of conformkit") from _import_error
        if connections < 1:
            raise ValueError(f"connections must be at least 1, not {connections!r}")
        try:
            given: dict[str, Any] = conninfo_to_dict(conninfo)
        except psycopg.ProgrammingError:
            # The driver's message quotes the string, which may hold a password.
            raise ValueError("the connection string is neither a postgresql:// URL nor key=value pairs") from None
        self._conninfo = make_conninfo(**(_DEFAULTS | dict(sorted(given.items()))))
        self._reconnect_timeout = reconnect_timeout
        self._has_connected = False
        shown = " ".join(f"{key}={given[key]}" for key in ("host", "port", "dbname") if key in given)
        super().__init__(f"PostgreSQL ({shown or 'the default server'})", connections)

    @property
    def identity(self) -> object:
        return self._conninfo

    def _transact(self, lane: Lane, mode: Mode, work: Callable[[Connection], T]) -> T:
        """Work that met a broken connection is done again on a new one, unless that could be to do it twice."""
        deadline, pause = time.monotonic() + self._reconnect_timeout, _FIRST_WAIT_SECONDS
        while True:
            may_be_done = False
            try:
                if lane.connection is None:
                    lane.connection = self._connect()
                if mode == "statement":
                    return work(lane.connection)
                with lane.connection.transaction(mode):
                    result = work(lane.connection)
                    may_be_done = mode == "write"
                return result
            except psycopg.Error as error:
                is_late = pause > _FIRST_WAIT_SECONDS and time.monotonic() > deadline
                if not self._drop_if_broken(lane) or may_be_done or is_late:
                    raise StoreError(self.location, str(error).strip()) from error
            time.sleep(pause)
            pause = min(pause * 2, _LONGEST_WAIT_SECONDS)

    def _drop_if_broken(self, lane: Lane) -> bool:
        """Whether a new connection may help. A server never reached is more likely misnamed than restarting."""
        if lane.connection is not None and lane.connection.native.closed:
            self._disconnect(lane)
        return lane.connection is None and self._has_connected

    def _connect(self) -> "_PostgresConnection":
        connection = _PostgresConnection(psycopg.connect(self._conninfo, autocommit=True))
        try:
            # A worker that stalls in a transaction has its lease's row locked, which would keep others from taking it.
            connection.execute("SET idle_in_transaction_session_timeout = '10s'")
            if _format_of(connection) != len(_FORMATS):
                self._migrate(connection)
        except BaseException:
            connection.close()
            raise
        self._has_connected = True
        return connection

    def _migrate(self, connection: "_PostgresConnection") -> None:
        """Workers that start at once take turns, and all but the first find the work done."""
        with connection.transaction("write"):
            connection.execute("SELECT pg_advisory_xact_lock(?)", (_MIGRATION_LOCK,))
            if (found := _format_of(connection)) > len(_FORMATS):
                problem = f"it has format {found}, and this release reads up to {len(_FORMATS)}; upgrade conformkit"
                raise StoreError(self.location, problem)
            for statements in _FORMATS[found:]:
                for statement in statements:
                    connection.execute(statement)
            connection.execute("UPDATE @format SET version = ?", (len(_FORMATS),))


class _PostgresConnection:
    def __init__(self, native: "psycopg.Connection[Any]") -> None:
        self.native = native
        self._cursor = native.cursor(binary=True)

    def transaction(self, mode: Mode) -> Any:
        levels = psycopg.IsolationLevel
        self.native.isolation_level = levels.REPEATABLE_READ if mode == "read" else levels.READ_COMMITTED
        return self.native.transaction()

    def execute(self, statement: str, values: Sequence[object] = (), /) -> Rows:
        return self._cursor.execute(_translate(statement), values)

    def executemany(self, statement: str, rows: Iterable[Sequence[object]], /) -> None:
        self._cursor.executemany(_translate(statement), rows)

    def close(self) -> None:
        self.native.close()


class Shortcut:
    """A connection that the event loop drives itself, which spares a statement the trip to a lane's thread and back.

    It never waits its turn or tries again. Whatever it cannot do at once is left to a lane, and so are all errors.
    """

    def __init__(self, database: PostgresDatabase) -> None:
        self._conninfo = database._conninfo
        self._busy = threading.Lock()
        self._cursors: dict[int, psycopg.AsyncCursor[Any]] = {}
        """By process, since a child of `fork` must neither use nor close its parent's."""

    async def attempt(self, statement: str, values: Sequence[object]) -> int | None:
        """How many rows the statement changed, or None if the connection is in use or has failed.

        After a failure it may have been committed all the same, so it must be safe to repeat.
        """
        if not self._busy.acquire(blocking=False):
            return None
        task = asyncio.create_task(self._execute(statement, values))
        task.add_done_callback(lambda _: self._busy.release())
        try:
            return await asyncio.shield(task)
        except asyncio.CancelledError:
            await asyncio.wait([task])  # As in a lane, a write that has begun ends before its caller's next.
            raise

    async def close_if_idle(self) -> None:
        if self._busy.acquire(blocking=False):
            try:
                await self._disconnect()
            finally:
                self._busy.release()

    async def _execute(self, statement: str, values: Sequence[object]) -> int | None:
        try:
            if (cursor := self._cursors.get(os.getpid())) is None:
                connection = await psycopg.AsyncConnection.connect(self._conninfo, autocommit=True)
                cursor = self._cursors[os.getpid()] = connection.cursor(binary=True)
            return (await cursor.execute(_translate(statement), values)).rowcount
        except psycopg.Error:
            await self._disconnect()
            return None

    async def _disconnect(self) -> None:
        if (cursor := self._cursors.pop(os.getpid(), None)) is not None:
            await cursor.connection.close()


@cache
def _translate(statement: str) -> bytes:
    named = re.sub(r"@(\w+)", lambda found: _MACROS.get(found[1], f"armature_{found[1]}"), statement)
    return named.replace("?", "%s").encode()


def _format_of(connection: Connection) -> int:
    """0 if there are no tables yet. This asks the catalogue, and not a cache that may predate another worker's work."""
    query = "SELECT 1 FROM pg_tables WHERE schemaname = current_schema() AND tablename = '@format'"
    if not connection.execute(query).fetchall():
        return 0
    return int(connection.execute("SELECT version FROM @format").fetchall()[0][0])
