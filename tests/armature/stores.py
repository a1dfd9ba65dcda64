"""The three stores of each kind, and stores as users wrote them before there were ledgers."""

import pickle
from contextlib import AsyncExitStack, asynccontextmanager
from typing import NamedTuple

from conformkit.armature.checkpoint import InMemoryCheckpointer, PostgresCheckpointer, SQLiteCheckpointer
from conformkit.armature.sessions import InMemorySessionStore, PostgresSessionStore, SQLiteSessionStore
from conformkit.armature.suspension import InMemorySuspensionStore, PostgresSuspensionStore, SQLiteSuspensionStore


class Stores(NamedTuple):
    checkpointer: object
    sessions: object
    suspensions: object


def stores_at(location):
    """Each with connections of its own. `location` is a file, a connection string, or None for memory."""
    if location is None:
        return Stores(InMemoryCheckpointer(), InMemorySessionStore(), InMemorySuspensionStore())
    if "host=" in str(location):
        return Stores(*(cls(location) for cls in (PostgresCheckpointer, PostgresSessionStore, PostgresSuspensionStore)))
    return Stores(
        *(cls(location, sync=False) for cls in (SQLiteCheckpointer, SQLiteSessionStore, SQLiteSuspensionStore))
    )


@asynccontextmanager
async def opened(location):
    async with AsyncExitStack() as stack:
        stores = stores_at(location)
        for store in stores if location else ():
            await stack.enter_async_context(store)
        yield stores


class Pickling:
    """A checkpointer with the four methods of the spec, and nothing else."""

    def __init__(self):
        self.records = {}

    async def save(self, invocation_id, record):
        self.records[invocation_id] = pickle.dumps(record)

    async def load(self, invocation_id):
        return pickle.loads(self.records[invocation_id]) if invocation_id in self.records else None

    async def list(self, filter=None):
        return []

    async def delete(self, invocation_id):
        self.records.pop(invocation_id, None)


class WithoutLedger:
    """Passes on only the methods of the three protocols."""

    def __init__(self, store):
        for name in ("save", "load", "list", "delete", "claim", "release", "claimed"):
            if hasattr(store, name):
                setattr(self, name, getattr(store, name))
