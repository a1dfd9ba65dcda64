"""Checkpoints in SQLite."""

import os

from conformkit.armature._sql.checkpoints import SQLCheckpointer
from conformkit.armature.suspension.sqlite import SQLiteSuspensionStore


class SQLiteCheckpointer(SQLCheckpointer):
    """Keeps records in a file, as JSON, which can be migrated. A state that would not come back equal is refused.

    A write that has returned survives the process. With `sync`, it survives a power failure too.
    With `fan_out_flush_every = n`, a crash may lose up to n - 1 saves from inside a fan-out, whose work then reruns.

    The `path` `":memory:"` makes no file. Each method raises `StoreError` if the database cannot be used.
    """

    def __init__(self, path: str | os.PathLike[str], *, sync: bool = True, fan_out_flush_every: int = 1) -> None:
        self.suspensions = SQLiteSuspensionStore(path, sync=sync)
        self.path = self.suspensions.path
        super().__init__(self.suspensions._database, fan_out_flush_every)
