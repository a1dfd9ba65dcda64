"""The errors of sessions §10."""

from typing import Any

from conformkit.armature._migrations import MigrationError, MigrationMissing
from conformkit.armature.errors import ArmatureError


class SessionError(ArmatureError):
    """A session cannot be loaded or saved."""


class SessionLoadFailed(SessionError):
    """The store raised, or its record does not fit the session's state. No node ran."""

    category = "session_load_failed"

    def __init__(self, session_id: str, reason: str) -> None:
        super().__init__(f"cannot load session {session_id!r}: {reason}")
        self.session_id = session_id


class SessionSaveFailed(SessionError):
    """The store raised. `recoverable_state` is what the invocation had reached."""

    category = "session_save_failed"

    def __init__(self, session_id: str, reason: str, recoverable_state: Any) -> None:
        super().__init__(f"cannot save session {session_id!r}: {reason}")
        self.session_id = session_id
        self.recoverable_state = recoverable_state


class SessionWriteConflict(SessionError):
    """Somebody else saved the session after it was loaded (§8.2)."""

    category = "session_write_conflict"
    recoverable_state: Any = None

    def __init__(self, session_id: str, expected_version: int, found_version: int, reason: str = "") -> None:
        advice = reason or "load it again"
        super().__init__(f"session {session_id!r} is at version {found_version}, not {expected_version}; {advice}")
        if reason:  # A resumed invocation cannot load it again, so it would meet the same conflict.
            self.transient = False
        self.session_id = session_id
        self.expected_version = expected_version
        self.found_version = found_version


class SessionStateMigrationMissing(SessionError, MigrationMissing):
    """No chain of migrations leads from the record's version to the graph's."""

    category = "session_state_migration_missing"


class SessionStateMigrationChainAmbiguous(SessionError, MigrationError):
    """Two migrations, or two shortest chains, join the same versions."""

    category = "session_state_migration_chain_ambiguous"


class SessionStateMigrationFailed(SessionError, MigrationError):
    """A migration raised."""

    category = "session_state_migration_failed"
