"""What a session store keeps, and what it must offer (sessions §5)."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from conformkit.armature._extended import Extended
from conformkit.armature.sessions.errors import SessionWriteConflict


@dataclass(frozen=True, slots=True)
class SessionRecord(Extended):
    """A session's state, as JSON data. The store fills in the times, and `version`, which counts its saves."""

    session_id: str
    state: Mapping[str, Any]
    schema_version: str = ""
    version: int = 0
    created_at: float = 0.0
    updated_at: float = 0.0
    writers: Sequence[str] = ()
    """The engine's labels for the latest saves, by which a recovered invocation tells whether its own was made."""


@dataclass(frozen=True, slots=True)
class SessionSummary:
    """A record, as `list` shows it."""

    session_id: str
    schema_version: str
    created_at: float
    updated_at: float


@dataclass(frozen=True, slots=True, kw_only=True)
class SessionFilter:
    """Which sessions `list` shows. Times are seconds since the epoch."""

    updated_after: float | None = None
    created_after: float | None = None
    schema_version: str | None = None

    def admits(self, session: SessionSummary) -> bool:
        """Whether the session meets each of the conditions that is given."""
        return (
            (self.updated_after is None or session.updated_at > self.updated_after)
            and (self.created_after is None or session.created_at > self.created_after)
            and self.schema_version in (None, session.schema_version)
        )


class SessionStore(Protocol):
    """A store of the latest record of each session. With an attribute `ledger`, a `Ledger`, turns can take turns."""

    async def load(self, session_id: str) -> SessionRecord | None:
        """The session's record, or None. Changing it must not change what is stored."""

    async def save(self, session_id: str, record: SessionRecord, *, expected_version: int | None = None) -> None:
        """Overwrite the record, and add one to its version.

        Only a graph with `optimistic=True` passes `expected_version`, which is 0 for a session that should not exist.
        Raises `SessionWriteConflict`, and writes nothing, if the stored version is another.
        """

    async def delete(self, session_id: str) -> None:
        """Forget a session. An unknown id is no error."""

    async def list(self, filter: SessionFilter | None = None) -> Iterable[SessionSummary]:
        """A summary of each session that the filter admits, or of all."""


def next_version(session_id: str, found: int, expected: int | None) -> int:
    """The version of the record about to be written, unless another writer came first (§8.2)."""
    if expected is not None and expected != found:
        raise SessionWriteConflict(session_id, expected, found)
    return found + 1
