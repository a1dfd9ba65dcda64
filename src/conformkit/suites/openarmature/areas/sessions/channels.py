"""What the session store was asked, and what it holds."""

from typing import Any, Literal, TypedDict

from conformkit.suites.openarmature.observation import Channel


class SessionRecord(TypedDict):
    """A stored session."""

    state: dict[str, Any]
    schema_version: str


class SessionOperation(TypedDict):
    """`record` is what was loaded or saved. `requested_by` is the node that was saving the session itself."""

    operation: Literal["load", "save", "delete", "list"]
    session_id: str | None
    record: SessionRecord | None
    requested_by: str | None


class SessionMigrationRun(TypedDict):
    """A call of the migration between these versions. `returned` is null if it raised."""

    from_version: str
    to_version: str
    returned: dict[str, Any] | None


CHANNELS = [
    Channel("session_operations", list[SessionOperation], "Each call that the implementation made on the store."),
    Channel("stored_sessions", dict[str, SessionRecord], "Every session in the store when the step had ended."),
    Channel("session_migrations", list[SessionMigrationRun], "Each call of a session migration."),
]
