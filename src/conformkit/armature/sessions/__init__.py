"""Sessions: typed state that lasts from one invocation to the next, under an id that the caller chooses."""

from typing import TYPE_CHECKING

from conformkit.armature._lazy import lazy_export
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
    from conformkit.armature.sessions.sqlite import SQLiteSessionStore
else:
    __getattr__ = lazy_export(__name__, "sqlite", "SQLiteSessionStore")

__all__ = [
    "InMemorySessionStore",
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
