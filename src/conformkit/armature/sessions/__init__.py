"""Sessions: typed state that lasts from one invocation to the next, under an id that the caller chooses."""

from typing import TYPE_CHECKING

from conformkit.armature._lazy import lazy_exports
from conformkit.armature.sessions.errors import (
    SessionError,
    SessionLoadFailed,
    SessionSaveFailed,
    SessionStateMigrationChainAmbiguous,
    SessionStateMigrationFailed,
    SessionStateMigrationMissing,
    SessionWriteConflict,
)
from conformkit.armature.sessions.memory import InMemorySessionStore
from conformkit.armature.sessions.operation import save_session
from conformkit.armature.sessions.records import SessionFilter, SessionRecord, SessionStore, SessionSummary

if TYPE_CHECKING:
    from conformkit.armature.sessions.postgres import PostgresSessionStore
    from conformkit.armature.sessions.sqlite import SQLiteSessionStore
else:
    __getattr__ = lazy_exports(__name__, PostgresSessionStore="postgres", SQLiteSessionStore="sqlite")

__all__ = [
    "InMemorySessionStore",
    "PostgresSessionStore",
    "SQLiteSessionStore",
    "SessionError",
    "SessionFilter",
    "SessionLoadFailed",
    "SessionRecord",
    "SessionSaveFailed",
    "SessionStateMigrationChainAmbiguous",
    "SessionStateMigrationFailed",
    "SessionStateMigrationMissing",
    "SessionStore",
    "SessionSummary",
    "SessionWriteConflict",
    "save_session",
]
