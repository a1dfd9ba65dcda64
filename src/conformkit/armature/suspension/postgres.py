"""Suspended invocations in PostgreSQL."""

from conformkit.armature._sql.postgres import PostgresDatabase
from conformkit.armature._sql.suspensions import SQLSuspensionStore


class PostgresSuspensionStore(SQLSuspensionStore):
    """Keeps records as JSON, for workers on any number of hosts. `conninfo` is a URL or a libpq connection string.

    It opens up to `connections` as it needs them, and waits `reconnect_timeout` seconds for a server that has gone.

    Raises `ImportError` without the extra `postgres`, and `ValueError` for a malformed `conninfo`. Each method raises
    `StoreError` if the database cannot be used.
    """

    def __init__(self, conninfo: str, *, connections: int = 4, reconnect_timeout: float = 15.0) -> None:
        super().__init__(PostgresDatabase(conninfo, connections, reconnect_timeout))
