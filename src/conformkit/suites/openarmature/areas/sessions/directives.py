"""The session store, its contents and migrations, and saving from a node (§5.6)."""

from typing import Annotated, Any, Literal, TypeAlias

from msgspec import Meta, Struct, field

from conformkit.suites.openarmature.fixture.entries import Directives, Input
from conformkit.suites.openarmature.fixture.shapes import Primitive
from conformkit.suites.openarmature.scenario import CASE, INVOCATION, NODE

StoreName: TypeAlias = Annotated[str, Meta(extra={"shape": Primitive(("in_memory", "sqlite"))})]
MigrationName: TypeAlias = Literal[
    "add_ten_to_value", "multiply_value_by_two", "raises_during_migration", "raises_keyerror"
]


class StoreBehavior(Struct, frozen=True):
    """The store raises a plain error, which the engine must turn into the category named."""

    load_raises: Literal["session_load_failed"] | None = None
    save_raises: Literal["session_save_failed"] | None = None


class SessionStore(Struct, frozen=True):
    type: StoreName
    behavior: StoreBehavior = field(default_factory=StoreBehavior)


class SessionState(Struct, frozen=True):
    fields: list[str]


class SeededSession(Struct, frozen=True):
    """Without a `schema_version`, it has the graph's."""

    state: dict[str, Any]
    schema_version: str | None = None


class SessionMigration(Struct, frozen=True):
    from_version: str
    to_version: str
    migrate: MigrationName


DIRECTIVES: Directives = {
    "sessions": [
        Input("session_store", CASE, StoreName | SessionStore, section="5.6", help="Registers a session store."),
        Input("auto_save", CASE, bool, help="Whether the session is saved when an invocation ends."),
        Input("session_state", CASE, SessionState, help="The fields of the state that the session keeps."),
        Input("seeded_session", CASE, SeededSession, help="What the store holds for the first `session_id`."),
        Input("delete_sessions", INVOCATION, list[str], help="Deletes these sessions after the invocation."),
        Input("session_migrations", CASE, list[SessionMigration], help="Migrations of a stored session's state."),
        Input(
            "explicit_save_session",
            NODE,
            Literal[True],
            help="Saves the session, with what the node's earlier directives have updated.",
        ),
    ],
}
