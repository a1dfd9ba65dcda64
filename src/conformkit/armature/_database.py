"""The SQLite file behind the durable stores. Checkpoints, sessions and suspensions may share one."""

import asyncio
import os
import sqlite3
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import Self, TypeVar

from conformkit.armature.errors import StoreError

T = TypeVar("T")

_APPLICATION_ID = int.from_bytes(b"OArm")
_FORMAT = 1
_LOCK_WAIT_SECONDS = 30.0
_TABLES = (
    """CREATE TABLE checkpoints (invocation_id TEXT PRIMARY KEY, correlation_id TEXT NOT NULL,
       last_saved_at REAL NOT NULL, completed_node_count INTEGER NOT NULL, outline BLOB NOT NULL)""",
    """CREATE TABLE checkpoint_items (invocation_id TEXT NOT NULL, part TEXT NOT NULL, position INTEGER NOT NULL,
       item BLOB NOT NULL, UNIQUE (invocation_id, part, position))""",
    """CREATE TABLE sessions (session_id TEXT PRIMARY KEY, schema_version TEXT NOT NULL, version INTEGER NOT NULL,
       created_at REAL NOT NULL, updated_at REAL NOT NULL, state BLOB NOT NULL)""",
    """CREATE TABLE suspensions (invocation_id TEXT PRIMARY KEY, suspension_id TEXT NOT NULL, record BLOB NOT NULL,
       claimed INTEGER NOT NULL DEFAULT 0)""",
)


class SQLiteStore:
    """A connection with a thread of its own: work runs in the order asked for, and never blocks the event loop.

    The file is opened at the first use. A write that has returned survives the process. With `sync`, it is on the disk
    by then, and survives a power failure too.
    """

    def __init__(self, path: str | os.PathLike[str], *, sync: bool = True) -> None:
        self.path = Path(path).absolute()
        self._sync = sync
        self._thread = ThreadPoolExecutor(1, "armature-sqlite")
        self._connection: sqlite3.Connection | None = None

    def __repr__(self) -> str:
        return f"{type(self).__name__}({str(self.path)!r})"

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        """Close the file. Using the store again reopens it."""
        await asyncio.get_running_loop().run_in_executor(self._thread, self._disconnect)

    async def _read(self, work: Callable[[sqlite3.Connection], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, self._transact, "BEGIN", work)

    async def _write(self, work: Callable[[sqlite3.Connection], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, self._transact, "BEGIN IMMEDIATE", work)

    def _transact(self, begin: str, work: Callable[[sqlite3.Connection], T]) -> T:
        try:
            if self._connection is None:
                self._connection = _connect(self.path, self._sync)
            with self._connection as connection:
                connection.execute(begin)
                return work(connection)
        except sqlite3.Error as error:
            raise StoreError(self.path, str(error)) from error

    def _disconnect(self) -> None:
        if self._connection is not None:
            self._connection.close()
            self._connection = None


def _connect(path: Path, sync: bool) -> sqlite3.Connection:
    if path.exists():
        # Even closing a writable connection may change a file, by folding its write-ahead log into it.
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True, timeout=_LOCK_WAIT_SECONDS)) as reader:
            reader.execute("BEGIN")
            _check_format(path, reader)
    connection = sqlite3.connect(path, isolation_level=None, timeout=_LOCK_WAIT_SECONDS, check_same_thread=False)
    try:
        _enable_write_ahead_log(connection)
        connection.execute(f"PRAGMA synchronous = {'FULL' if sync else 'NORMAL'}")
        with connection:
            connection.execute("BEGIN IMMEDIATE")
            if _check_format(path, connection) == 0:
                _create_tables(connection)
    except BaseException:
        connection.close()
        raise
    return connection


def _check_format(path: Path, connection: sqlite3.Connection) -> int:
    """The file's format, 0 if it is empty. Refuses a file that is another program's, or a later release's."""
    (application,) = connection.execute("PRAGMA application_id").fetchone()
    (found,) = connection.execute("PRAGMA user_version").fetchone()
    (tables,) = connection.execute("SELECT count(*) FROM sqlite_master").fetchone()
    if application != _APPLICATION_ID and (application or found or tables):
        raise StoreError(path, "it is another program's database; give the store a file of its own")
    if found > _FORMAT:
        raise StoreError(path, f"it has format {found}, and this release reads up to {_FORMAT}; upgrade conformkit")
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


def _create_tables(connection: sqlite3.Connection) -> None:
    for statement in (*_TABLES, f"PRAGMA application_id = {_APPLICATION_ID}", f"PRAGMA user_version = {_FORMAT}"):
        connection.execute(statement)
