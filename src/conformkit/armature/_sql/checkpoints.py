"""Checkpoints in SQL. A record is an outline and a row for each item, and a save writes the rows that changed."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

from pydantic_core import from_json

from conformkit.armature._sql.database import Connection, Database
from conformkit.armature._sql.ledger import HAS_LIVE_LEASE, SQLStore, decode_entry, reporting_damage
from conformkit.armature._stored import encode, encode_state, spell_out
from conformkit.armature.checkpoint._journal import Journal, takes_journals
from conformkit.armature.checkpoint.records import (
    Checkpointer,
    CheckpointFilter,
    CheckpointRecord,
    CheckpointSummary,
    stand_in,
    summary_of,
)
from conformkit.armature.lifecycle.records import invocation_lease
from conformkit.armature.serialization import instance_data, record_from

UPDATE_HEAD = """UPDATE @checkpoints SET correlation_id = ?, last_saved_at = ?, completed_node_count = ?, outline = ?
                 WHERE invocation_id = ? AND last_saved_at = ?"""
REPLACING_ITEMS = "ON CONFLICT (invocation_id, part, position) DO UPDATE SET item = excluded.item"

_REPLACE_HEAD = """INSERT INTO @checkpoints
                   (correlation_id, last_saved_at, completed_node_count, outline, invocation_id)
                   VALUES (?, ?, ?, ?, ?) ON CONFLICT (invocation_id) DO UPDATE
                   SET correlation_id = excluded.correlation_id, last_saved_at = excluded.last_saved_at,
                       completed_node_count = excluded.completed_node_count, outline = excluded.outline"""
_WRITE_ITEM = f"INSERT INTO @checkpoint_items VALUES (?, ?, ?, ?) {REPLACING_ITEMS}"
_DELETE_ITEMS = "DELETE FROM @checkpoint_items WHERE invocation_id = ?"
_FAILED_UNSAVED = """SELECT invocation_id, entry FROM @invocations LEFT JOIN @checkpoints USING (invocation_id)
                     WHERE status = 'failed' AND outline IS NULL"""
_ENCODERS: dict[str, Callable[[Any], bytes]] = {"states": encode_state, "positions": encode, "session_mark": encode}


class Change(NamedTuple):
    """The rows by which a record differs from the one before it, or all of its rows."""

    head: tuple[object, ...]
    """The values for `UPDATE_HEAD`, but for its last."""
    items: list[tuple[str, str, int, bytes]]
    cuts: list[tuple[str, str, int]]
    """The parts that got shorter, with their new lengths."""


class SQLCheckpointer(SQLStore, Checkpointer):
    """Keeps records as JSON, which can be migrated."""

    groups_saves = True

    def __init__(self, database: Database, fan_out_flush_every: int) -> None:
        super().__init__(database)
        self.fan_out_flush_every = fan_out_flush_every
        # An invocation keeps its latest record while it runs, and this must not keep it any longer.
        self._written: WeakValueDictionary[str, CheckpointRecord] = WeakValueDictionary()

    @takes_journals
    async def save(self, invocation_id: str, record: CheckpointRecord) -> None:
        before = self._written.pop(invocation_id, None)
        # What we remember writing holds only if nobody has written or deleted it since.
        if before is None or not await self._amend(invocation_id, _change(invocation_id, before, record), before):
            change = _change(invocation_id, None, record)
            await self.ledger.write(invocation_lease(invocation_id), lambda db: _replace(db, change), "repeatable")
        self._written[invocation_id] = record

    async def load(self, invocation_id: str) -> CheckpointRecord | None:
        def read(db: Connection) -> tuple[list[Any], list[Any]]:
            head = "SELECT outline, completed_node_count FROM @checkpoints WHERE invocation_id = ?"
            items = "SELECT part, item FROM @checkpoint_items WHERE invocation_id = ? ORDER BY part, position"
            return db.execute(head, (invocation_id,)).fetchall(), db.execute(items, (invocation_id,)).fetchall()

        heads, items = await self._database.run(invocation_lease(invocation_id), "read", read)
        if not heads:
            return stand_in(await self.ledger.load(invocation_id))
        with reporting_damage(self._database, f"the checkpoint of {invocation_id!r}"):
            return _assemble(heads[0][0], heads[0][1], items)

    async def list(self, filter: CheckpointFilter | None = None) -> Iterable[CheckpointSummary]:
        """The invocations that have a record, the latest save last."""
        wanted = {"correlation_id": filter.correlation_id, "status": filter.status} if filter else {}
        given = {column: value for column, value in wanted.items() if value is not None}
        query = f"""SELECT invocation_id, correlation_id, last_saved_at, completed_node_count, status
                    FROM @checkpoints LEFT JOIN @invocations USING (invocation_id)
                    WHERE {" AND ".join(f"{column} = ?" for column in given) or "1 = 1"}"""

        def read(db: Connection) -> tuple[list[Any], list[Any]]:
            return db.execute(query, tuple(given.values())).fetchall(), db.execute(_FAILED_UNSAVED).fetchall()

        rows, unsaved = await self._database.run("", "read", read)
        summaries = [CheckpointSummary(*row) for row in rows]
        summaries += (each for each in self._stand_ins(unsaved) if filter is None or filter.admits(each))
        return sorted(summaries, key=lambda summary: summary.last_saved_at)

    async def delete(self, invocation_id: str) -> None:
        """Forget the record and, unless the invocation is running now, its entry in the ledger."""

        def delete(db: Connection) -> None:
            db.execute("DELETE FROM @checkpoints WHERE invocation_id = ?", (invocation_id,))
            db.execute(_DELETE_ITEMS, (invocation_id,))
            db.execute(f"DELETE FROM @invocations WHERE invocation_id = ? AND NOT {HAS_LIVE_LEASE}", (invocation_id,))

        await self.ledger.write(invocation_lease(invocation_id), delete, "repeatable")

    def _stand_ins(self, entries: Iterable[tuple[str, bytes]]) -> Iterator[CheckpointSummary]:
        for key, stored in entries:
            entry = decode_entry(self._database, key, stored)
            if (record := stand_in(entry)) is not None:
                yield summary_of(key, record, entry)

    async def _amend(self, invocation_id: str, change: Change, before: CheckpointRecord) -> bool:
        """Make the change if `before` is the stored record. Returns whether it was."""

        def amend(db: Connection) -> bool:
            if not db.execute(UPDATE_HEAD, (*change.head, before.last_saved_at)).rowcount:
                return False
            for cut in change.cuts:
                db.execute(f"{_DELETE_ITEMS} AND part = ? AND position >= ?", cut)
            db.executemany(_WRITE_ITEM, change.items)
            return True

        return await self.ledger.write(invocation_lease(invocation_id), amend, "repeatable")


def _replace(db: Connection, change: Change) -> None:
    db.execute(_REPLACE_HEAD, change.head)
    db.execute(_DELETE_ITEMS, change.head[-1:])
    db.executemany(_WRITE_ITEM, change.items)


def _change(invocation_id: str, before: CheckpointRecord | None, record: CheckpointRecord) -> Change:
    old_parts, parts = _parts(before) if before else {}, _parts(record)
    items = [
        (invocation_id, name, index, _ENCODERS.get(name, _encode_instance)(item))
        for name, new in parts.items()
        for index, item in _changed_items(name, old_parts.get(name, ()), new).items()
    ]
    lengths = {name: len(parts.get(name, ())) for name in old_parts}
    cuts = [(invocation_id, name, length) for name, length in lengths.items() if length < len(old_parts[name])]
    count = len(record.completed_positions)
    return Change((record.correlation_id, record.last_saved_at, count, _outline(record), invocation_id), items, cuts)


def _parts(record: CheckpointRecord) -> dict[str, Sequence[Any]]:
    parts = {"states": (*record.parent_states, record.state), "positions": record.completed_positions}
    if record.session_mark is not None:
        parts["session_mark"] = (record.session_mark,)
    for each in record.fan_out_progress:
        parts[encode(each.key).decode()] = each.instances
    return parts


def _encode_instance(instance: Any) -> bytes:
    return encode(instance_data(instance))


def _outline(record: CheckpointRecord) -> bytes:
    """All that is in none of the parts."""
    return encode(
        {
            "invocation_id": record.invocation_id,
            "correlation_id": record.correlation_id,
            "last_saved_at": record.last_saved_at,
            "schema_version": record.schema_version,
            "fan_out_progress": [replace(each, instances=()) for each in record.fan_out_progress],
            "next_node": record.next_node,
            "session_id": record.session_id,
            "metadata": spell_out(record.metadata, ("metadata",)) if record.metadata else {},
            "answered": record.answered,
        }
    )


def _changed_items(part: str, old: Sequence[Any], new: Sequence[Any]) -> Mapping[int, Any]:
    if isinstance(new, Journal) and (changes := new.changes_since(old)) is not None:
        return changes
    if part == "states":  # A model is the engine's and never changes. Plain data may have been edited in place.
        old = [None if isinstance(state, dict) else state for state in old]
    same = {index for index, (a, b) in enumerate(zip(old, new, strict=False)) if a is b is not None}
    return {index: item for index, item in enumerate(new) if index not in same}


def _assemble(outline: bytes, position_count: int, items: Iterable[tuple[str, bytes]]) -> CheckpointRecord:
    parts: dict[str, list[Any]] = {"positions": [], "session_mark": []}
    for part, item in items:
        parts.setdefault(part, []).append(from_json(item))
    if len(parts["positions"]) != position_count:
        raise ValueError("some of its positions are missing")
    data = from_json(outline)
    for each in data["fan_out_progress"]:
        key = (each["namespace"], each["fan_out_node_name"], each["enclosing_fan_out_lineage"])
        each["instances"] = parts.get(encode(key).decode(), ())
    *data["parent_states"], data["state"] = parts["states"]
    mark = next(iter(parts["session_mark"]), None)
    return record_from(CheckpointRecord, {**data, "completed_positions": parts["positions"], "session_mark": mark})
