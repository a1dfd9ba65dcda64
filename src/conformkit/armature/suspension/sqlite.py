"""Suspended invocations in SQLite."""

import os

from conformkit.armature._sql.sqlite import SQLiteDatabase
from conformkit.armature._sql.suspensions import SQLSuspensionStore


class SQLiteSuspensionStore(SQLSuspensionStore):
    """Keeps records in a file, as JSON, which any number of processes on one host may share.

    A write that has returned survives the process. With `sync`, it survives a power failure too.

    The `path` `":memory:"` makes no file. Each method raises `StoreError` if the database cannot be used.
    """

    def __init__(self, path: str | os.PathLike[str], *, sync: bool = True) -> None:
        super().__init__(database := SQLiteDatabase(path, sync))
        self.path = database.path
