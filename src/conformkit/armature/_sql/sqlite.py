"""The SQLite file behind the default durable stores: its format, and the steps from each earlier one."""

import os
import re
import sqlite3
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing, suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from pydantic_core import from_json, to_json

from conformkit.armature._sql.database import Connection, Database, Lane, Mode, Rows
from conformkit.armature.errors import StoreError

T = TypeVar("T")

_MEMORY = ":memory:"
_APPLICATION_ID = int.from_bytes(b"OArm")
_LOCK_WAIT_SECONDS = 30.0
_MACROS = {"now": "((julianday('now') - 2440587.5) * 86400)", "locked": ""}  # A writer has the whole file locked.

_FORMAT_1 = (
    """CREATE TABLE checkpoints (invocation_id TEXT PRIMARY KEY, correlation_id TEXT NOT NULL,
       last_saved_at REAL NOT NULL, completed_node_count INTEGER NOT NULL, outline BLOB NOT NULL)""",
    """CREATE TABLE checkpoint_items (invocation_id TEXT NOT NULL, part TEXT NOT NULL, position INTEGER NOT NULL,
       item BLOB NOT NULL, UNIQUE (invocation_id, part, position))""",
    """CREATE TABLE sessions (session_id TEXT PRIMARY KEY, schema_version TEXT NOT NULL, version INTEGER NOT NULL,
       created_at REAL NOT NULL, updated_at REAL NOT NULL, state BLOB NOT NULL)""",
    """CREATE TABLE suspensions (invocation_id TEXT PRIMARY KEY, suspension_id TEXT NOT NULL, record BLOB NOT NULL,
       claimed INTEGER NOT NULL DEFAULT 0)""",
    f"PRAGMA application_id = {_APPLICATION_ID}",
)
_FORMAT_2 = (
    """CREATE TABLE leases (name TEXT PRIMARY KEY, token TEXT NOT NULL, holder TEXT NOT NULL, seconds REAL NOT NULL,
       expires_at REAL NOT NULL) WITHOUT ROWID""",
    """CREATE TABLE invocations (invocation_id TEXT PRIMARY KEY, graph TEXT NOT NULL, status TEXT NOT NULL,
       entry BLOB NOT NULL)""",
    "CREATE INDEX running_invocations ON invocations (graph) WHERE status = 'running'",
    "ALTER TABLE sessions ADD COLUMN writers TEXT NOT NULL DEFAULT '[]'",
    "ALTER TABLE suspensions ADD COLUMN signal_id TEXT",
    "ALTER TABLE suspensions ADD COLUMN session_id TEXT",
    "ALTER TABLE suspensions ADD COLUMN suspended_at REAL NOT NULL DEFAULT 0",
    "CREATE INDEX suspensions_by_signal ON suspensions (signal_id, session_id)",
    "CREATE INDEX suspensions_by_id ON suspensions (suspension_id)",
    "UPDATE suspensions SET signal_id = stored(record, 'descriptor', 'signal_id')",
    "UPDATE suspensions SET session_id = stored(record, 'session_id')",
    "UPDATE suspensions SET suspended_at = coalesce(stored(record, 'suspended_at'), 0)",
    # Format 1 does not say whether an invocation failed or completed, so only those that are paused get a status.
    """INSERT INTO invocations
       SELECT invocation_id, '', 'paused', paused_entry(invocation_id, correlation_id, session_id)
       FROM checkpoints JOIN suspensions USING (invocation_id) WHERE NOT claimed""",
)
_FORMATS = (_FORMAT_1, _FORMAT_2)
"""The statements that lead to each format from the one before. A new file goes through them all."""


class SQLiteDatabase(Database):
    """A file, opened at the first use. With `sync`, a write is on the disk before it returns."""

    def __init__(self, path: str | os.PathLike[str], sync: bool) -> None:
        self._in_memory = os.fspath(path) == _MEMORY
        self.path = Path(path) if self._in_memory else Path(path).absolute()
        self._sync = sync
        super().__init__(str(self.path), lanes=1)

    @property
    def identity(self) -> object:
        return self if self._in_memory else self.location

    def _transact(self, lane: Lane, mode: Mode, work: Callable[[Connection], T]) -> T:
        try:
            if lane.connection is None:
                lane.connection = _SQLiteConnection(self._connect())
            with lane.connection.native as native:
                native.execute("BEGIN" if mode == "read" else "BEGIN IMMEDIATE")
                return work(lane.connection)
        except sqlite3.Error as error:
            raise StoreError(self.path, str(error)) from error

    def _disconnect(self, lane: Lane) -> None:
        if not self._in_memory:  # There, the connection is all that holds the data.
            super()._disconnect(lane)

    def _connect(self) -> sqlite3.Connection:
        path = self.path
        if not self._in_memory and path.exists():
            # Even closing a writable connection may change a file, by folding its write-ahead log into it.
            with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True, timeout=_LOCK_WAIT_SECONDS)) as reader:
                reader.execute("BEGIN")
                _check_format(path, reader)
        connection = sqlite3.connect(path, isolation_level=None, timeout=_LOCK_WAIT_SECONDS, check_same_thread=False)
        try:
            _enable_write_ahead_log(connection)
            connection.execute(f"PRAGMA synchronous = {'FULL' if self._sync else 'NORMAL'}")
            with connection:
                connection.execute("BEGIN IMMEDIATE")
                _migrate(connection, _check_format(path, connection))
        except BaseException:
            connection.close()
            raise
        return connection


class _SQLiteConnection:
    def __init__(self, native: sqlite3.Connection) -> None:
        self.native = native

    def execute(self, statement: str, values: Sequence[object] = (), /) -> Rows:
        return self.native.execute(_translate(statement), values)

    def executemany(self, statement: str, rows: Iterable[Sequence[object]], /) -> object:
        return self.native.executemany(_translate(statement), rows)

    def close(self) -> None:
        self.native.close()


@cache
def _translate(statement: str) -> str:
    return re.sub(r"@(\w+)", lambda found: _MACROS.get(found[1], found[1]), statement)


def _check_format(path: Path, connection: sqlite3.Connection) -> int:
    """The file's format, 0 if it is empty. Refuses a file that is another program's, or a later release's."""
    (application,) = connection.execute("PRAGMA application_id").fetchone()
    (found,) = connection.execute("PRAGMA user_version").fetchone()
    (tables,) = connection.execute("SELECT count(*) FROM sqlite_master").fetchone()
    if application != _APPLICATION_ID and (application or found or tables):
        raise StoreError(path, "it is another program's database; give the store a file of its own")
    if found > len(_FORMATS):
        problem = f"it has format {found}, and this release reads up to {len(_FORMATS)}; upgrade conformkit"
        raise StoreError(path, problem)
    return int(found)


def _enable_write_ahead_log(connection: sqlite3.Connection) -> None:
    # SQLite does not wait for this lock, so two processes that create the same file have to take turns.
    deadline = time.monotonic() + _LOCK_WAIT_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)


def _migrate(connection: sqlite3.Connection, found: int) -> None:
    """All in the caller's transaction, so that a crash leaves the file in its old format."""
    connection.create_function("stored", -1, _stored_value)
    connection.create_function("paused_entry", 3, _paused_entry)
    for number, statements in enumerate(_FORMATS[found:], found + 1):
        for statement in (*statements, f"PRAGMA user_version = {number}"):
            connection.execute(statement)


def _stored_value(record: bytes, *path: str) -> Any:
    """SQLite's own JSON functions refuse the `NaN` that a state may hold. A damaged record is left as it is."""
    with suppress(ValueError, LookupError, TypeError):
        value = from_json(record)
        for key in path:
            value = value[key]
        return value
    return None


def _paused_entry(invocation_id: str, correlation_id: str, session_id: str | None) -> bytes:
    ids = {"invocation_id": invocation_id, "correlation_id": correlation_id, "session_id": session_id}
    return to_json({**ids, "graph": "", "status": "paused"})
