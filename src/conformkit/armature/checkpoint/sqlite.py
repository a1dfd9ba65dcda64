"""Checkpoints in SQLite. A record is an outline and a row for each item, and a save writes the rows that changed."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from sqlite3 import Connection
from typing import Any, NamedTuple

from pydantic import TypeAdapter
from pydantic_core import from_json

from conformkit.armature._database import SQLiteStore
from conformkit.armature._stored import describe, encode
from conformkit.armature.checkpoint._journal import Journal
from conformkit.armature.checkpoint.records import CheckpointFilter, CheckpointRecord, CheckpointSummary
from conformkit.armature.errors import StoreError
from conformkit.armature.suspension.sqlite import SQLiteSuspensionStore

_REMEMBERED_INVOCATIONS = 256


class _Written(NamedTuple):
    last_saved_at: float
    parts: Mapping[str, Sequence[Any]]


class SQLiteCheckpointer(SQLiteStore):
    """Keeps records in a file, as JSON: it takes any state that Pydantic can dump and read back, and can migrate it.

    With `fan_out_flush_every = n`, a crash may lose up to n - 1 saves from inside a fan-out, whose work then reruns.
    """

    groups_saves = True

    def __init__(self, path: str | os.PathLike[str], *, sync: bool = True, fan_out_flush_every: int = 1) -> None:
        super().__init__(path, sync=sync)
        self.fan_out_flush_every = fan_out_flush_every
        self.suspensions = SQLiteSuspensionStore(path, sync=sync)
        self._written: dict[str, _Written] = {}

    async def aclose(self) -> None:
        await self.suspensions.aclose()
        await super().aclose()

    async def save(self, invocation_id: str, record: CheckpointRecord) -> None:
        await self._write(lambda db: self._save(db, invocation_id, record))

    async def load(self, invocation_id: str) -> CheckpointRecord | None:
        try:
            return await self._read(lambda db: _load(db, invocation_id))
        except (ValueError, LookupError, TypeError) as error:
            raise StoreError(self.path, f"the checkpoint of {invocation_id!r} is damaged: {describe(error)}") from error

    async def list(self, filter: CheckpointFilter | None = None) -> Iterable[CheckpointSummary]:
        """The invocations that have a record, the latest save last."""
        query = """SELECT invocation_id, correlation_id, last_saved_at, completed_node_count FROM checkpoints
                   WHERE :wanted IS NULL OR correlation_id = :wanted ORDER BY last_saved_at"""
        wanted = {"wanted": filter.correlation_id if filter else None}
        return await self._read(lambda db: [CheckpointSummary(*row) for row in db.execute(query, wanted)])

    async def delete(self, invocation_id: str) -> None:
        await self._write(lambda db: _delete(db, invocation_id))

    def _save(self, db: Connection, invocation_id: str, record: CheckpointRecord) -> None:
        written = self._written.pop(invocation_id, None)
        stored = db.execute("SELECT last_saved_at FROM checkpoints WHERE invocation_id = ?", (invocation_id,))
        # What we remember writing holds only if it was committed, and if nobody has written or deleted it since.
        if written is None or stored.fetchall() != [(written.last_saved_at,)]:
            _delete(db, invocation_id)
            written = _Written(0, {})
        parts = _parts(record)
        for name in parts.keys() | written.parts.keys():
            _write_part(db, invocation_id, name, written.parts.get(name, ()), parts.get(name, ()))
        db.execute(
            """INSERT INTO checkpoints VALUES (?, ?, ?, ?, ?) ON CONFLICT (invocation_id) DO UPDATE
               SET correlation_id = excluded.correlation_id, last_saved_at = excluded.last_saved_at,
                   completed_node_count = excluded.completed_node_count, outline = excluded.outline""",
            (invocation_id, record.correlation_id, record.last_saved_at, len(parts["positions"]), _outline(record)),
        )
        self._written[invocation_id] = _Written(record.last_saved_at, parts)
        if len(self._written) > _REMEMBERED_INVOCATIONS:
            del self._written[next(iter(self._written))]


def _parts(record: CheckpointRecord) -> dict[str, Sequence[Any]]:
    instances = {encode(each.key).decode(): each.instances for each in record.fan_out_progress}
    return {"states": (*record.parent_states, record.state), "positions": record.completed_positions, **instances}


def _outline(record: CheckpointRecord) -> bytes:
    fan_outs = tuple(replace(each, instances=()) for each in record.fan_out_progress)
    return encode(replace(record, state=None, parent_states=(), completed_positions=(), fan_out_progress=fan_outs))


def _write_part(db: Connection, invocation_id: str, part: str, old: Sequence[Any], new: Sequence[Any]) -> None:
    if len(new) < len(old):
        query = "DELETE FROM checkpoint_items WHERE invocation_id = ? AND part = ? AND position >= ?"
        db.execute(query, (invocation_id, part, len(new)))
    db.executemany(
        """INSERT INTO checkpoint_items VALUES (?, ?, ?, ?)
           ON CONFLICT (invocation_id, part, position) DO UPDATE SET item = excluded.item""",
        [(invocation_id, part, index, encode(item)) for index, item in _changes(old, new).items()],
    )


def _changes(old: Sequence[Any], new: Sequence[Any]) -> Mapping[int, Any]:
    if isinstance(new, Journal) and (changes := new.changes_since(old)) is not None:
        return changes
    # A model is the engine's and never changes. Plain data is the caller's, who may have edited it in place.
    same = {index for index, (a, b) in enumerate(zip(old, new, strict=False)) if a is b and not isinstance(a, dict)}
    return {index: item for index, item in enumerate(new) if index not in same}


def _load(db: Connection, invocation_id: str) -> CheckpointRecord | None:
    row = db.execute(
        "SELECT outline, completed_node_count FROM checkpoints WHERE invocation_id = ?", (invocation_id,)
    ).fetchone()
    if row is None:
        return None
    parts: dict[str, list[Any]] = {"positions": []}
    query = "SELECT part, item FROM checkpoint_items WHERE invocation_id = ? ORDER BY part, position"
    for part, item in db.execute(query, (invocation_id,)):
        parts.setdefault(part, []).append(from_json(item))
    if len(parts["positions"]) != row[1]:
        raise ValueError("some of its positions are missing")
    outline = _record_type().validate_json(row[0])
    data = from_json(row[0])
    for entry, fan_out in zip(data["fan_out_progress"], outline.fan_out_progress, strict=True):
        entry["instances"] = tuple(parts.get(encode(fan_out.key).decode(), ()))
    *data["parent_states"], data["state"] = parts["states"]
    return _record_type().validate_python({**data, "completed_positions": tuple(parts["positions"])})


def _delete(db: Connection, invocation_id: str) -> None:
    db.execute("DELETE FROM checkpoints WHERE invocation_id = ?", (invocation_id,))
    db.execute("DELETE FROM checkpoint_items WHERE invocation_id = ?", (invocation_id,))


@cache
def _record_type() -> TypeAdapter[CheckpointRecord]:
    return TypeAdapter(CheckpointRecord)
