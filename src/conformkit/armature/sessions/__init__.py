"""Sessions: typed state that lasts from one invocation to the next, under an id that the caller chooses."""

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
from conformkit.armature.sessions.sqlite import SQLiteSessionStore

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
