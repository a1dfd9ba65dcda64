"""An invocation's progress, kept so that each checkpoint costs only what changed (pipeline-utilities §10.3)."""

import asyncio
import math
import time
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from msgspec import Struct, field

from conformkit.armature._interrupts import Abort
from conformkit.armature._place import METADATA, Place
from conformkit.armature._positions import NodePosition
from conformkit.armature.checkpoint._journal import Journal, as_taken_by
from conformkit.armature.checkpoint.errors import CheckpointRecordInvalid, CheckpointSaveFailed
from conformkit.armature.checkpoint.records import (
    NOT_STARTED,
    Checkpointer,
    CheckpointRecord,
    EnclosingFanOutInstance,
    FanOutInstanceProgress,
    FanOutKey,
    FanOutProgress,
)
from conformkit.armature.events import CheckpointSavedEvent
from conformkit.armature.graph.tenure import Tenure
from conformkit.armature.lifecycle import LeaseLost


class Fork(Struct):
    """One attempt at an instance or a branch. A resume runs it again from its entry, unless it completed."""

    states: tuple[Any, ...]
    """Those of the graphs around the outermost fan-out or parallel-branches node: all that a resume needs."""
    in_fan_out: bool
    instance: tuple[FanOutKey, int] | None = None
    """None if this fork's progress is not tracked, as in a branch (§11.9)."""
    positions: Journal[NodePosition] = field(default_factory=lambda: Journal.of(()))
    fan_outs_entered: set[FanOutKey] = field(default_factory=set)

    @staticmethod
    def within(outer: "Fork | None", states: tuple[Any, ...], key: FanOutKey | None, index: int | None) -> "Fork":
        return Fork(
            outer.states if outer else states,
            index is not None or (outer is not None and outer.in_fan_out),
            None if key is None or index is None else (key, index),
        )


def lineage_of(key: FanOutKey, index: int) -> tuple[EnclosingFanOutInstance, ...]:
    """The instances around whatever runs inside this one, itself included."""
    namespace, name, enclosing = key
    return (*enclosing, EnclosingFanOutInstance(namespace, name, index))


class Recorder:
    """Tracks completed nodes and fan-outs in flight, and saves them if the graph has a checkpointer."""

    def __init__(
        self,
        tenure: Tenure,
        schema_version: str,
        states: tuple[Any, ...],
        positions: Iterable[NodePosition] = (),
        fan_outs: Iterable[FanOutProgress] = (),
        next_node: tuple[str, ...] = (),
        answered: str | None = None,
    ) -> None:
        self.positions = Journal.of(positions)
        self._tenure = tenure
        self._checkpointer = tenure.stores.checkpointer
        self._answered = answered
        self._metadata = METADATA.get()
        self._latest: CheckpointRecord | None = None
        """A SQL checkpointer writes only what differs from this, and leaves it to us to keep it alive."""
        self._schema_version = schema_version
        self._states = states
        self._next_node = next_node
        self._fan_outs = {each.key: replace(each, instances=Journal.of(each.instances)) for each in fan_outs}
        self._resumable = set(self._fan_outs)
        self._nested: dict[FanOutKey, dict[int, list[FanOutKey]]] = {}
        """For each fan-out, those at any depth inside each of its instances."""
        for key in self._fan_outs:
            self._note_nesting(key)
        self._lock = asyncio.Lock()
        self._last_saved_at = 0.0
        self._unflushed = 0
        self._saves_asked = 0
        self._saves_served = 0

    @property
    def has_saved(self) -> bool:
        return self._saves_asked > 0

    async def node_completed(
        self, place: Place, position: NodePosition, states: tuple[Any, ...], fork: Fork | None, *, last: bool
    ) -> None:
        self.positions = self.positions.with_item(len(self.positions), position)
        self._next_node = ()
        if fork is None:
            self._states, self._metadata = states, METADATA.get()
            self._fan_outs.clear()
            self._resumable.clear()
            self._nested.clear()
        else:
            self._states = (*fork.states, fork.states[-1])
        if fork is not None and fork.instance is not None:
            key, index = fork.instance
            fork.positions = fork.positions.with_item(len(fork.positions), position)
            self.mark(key, index, FanOutInstanceProgress("in_flight", completed_inner_positions=fork.positions))
            if last and position.namespace == (*key[0], key[1]):
                return  # The instance's result is about to be recorded, and one save serves both.
        await self.save(place, position.step, fork)

    def enter_fan_out(
        self, place: Place, count: int, fork: Fork | None
    ) -> tuple[FanOutKey | None, dict[int, FanOutInstanceProgress]]:
        """Start tracking a fan-out. Returns its key, and the instances that an earlier invocation completed (§10.7)."""
        key = _key_of(place, fork)
        if key is None:
            return None, {}
        if key not in self._resumable:
            self._forget_within(key)
            self._note_nesting(key)
            self._fan_outs[key] = FanOutProgress(key[1], key[0], count, Journal.of([NOT_STARTED] * count), key[2])
            return key, {}
        self._resumable.remove(key)
        saved = self._fan_outs[key]
        _require_same_count(place, saved, count)
        return key, {index: each for index, each in enumerate(saved.instances) if each.state == "completed"}

    def mark(self, key: FanOutKey, index: int, instance: FanOutInstanceProgress) -> None:
        entry = self._fan_outs.get(key)
        if entry is not None and isinstance(entry.instances, Journal):
            instances = entry.instances.with_item(index, instance)
            self._fan_outs[key] = FanOutProgress(key[1], key[0], entry.instance_count, instances, key[2])
        if instance.state == "completed" and self._nested:
            self._forget_within(key, index)

    async def save(self, place: Place, step: int, fork: Fork | None) -> None:
        """Save the latest point that can be resumed. After a failure, that is still the last completed node."""
        if self._checkpointer is None or self._is_batched(fork):
            return
        self._saves_asked = ticket = self._saves_asked + 1
        async with self._lock:  # Concurrent instances must not let an older record overtake a newer one.
            if ticket > self._saves_served or not getattr(self._checkpointer, "groups_saves", False):
                await self._write(self._checkpointer, self.record(place))
        if audience := place.lineage.audience:
            saved_at, backend = self._last_saved_at, type(self._checkpointer).__name__
            audience.send(CheckpointSavedEvent(**place.identity(), step=step, last_saved_at=saved_at, backend=backend))

    @property
    def is_stored(self) -> bool:
        """Whether the checkpointer has a record of this invocation."""
        return self._latest is not None

    async def leave_a_record(self, place: Place) -> None:
        """Save without telling observers, for an invocation that ends before any node has given it a record."""
        if self._checkpointer is not None and not self.has_saved:
            await self._write(self._checkpointer, self.record(place))

    async def _write(self, checkpointer: Checkpointer, record: CheckpointRecord) -> None:
        """The record is of this moment, so it holds what every save that is waiting its turn has to say."""
        asked = self._saves_asked
        try:
            record = as_taken_by(checkpointer.save, record)
            await self._tenure.write(checkpointer, lambda: checkpointer.save(record.invocation_id, record))
        except LeaseLost as error:
            raise Abort(error) from None
        except Exception as error:
            raise Abort(CheckpointSaveFailed(record.invocation_id, error)) from error
        self._saves_served, self._latest = asked, record

    def _is_batched(self, fork: Fork | None) -> bool:
        """Each record holds all that came before it, so to buffer a save is to skip it (§10.11.4)."""
        self._unflushed += 1
        if fork and fork.in_fan_out and self._unflushed < getattr(self._checkpointer, "fan_out_flush_every", 1):
            return True
        self._unflushed = 0
        return False

    def record(self, place: Place) -> CheckpointRecord:
        """The invocation as it stands now."""
        session = self._tenure.session
        self._last_saved_at = max(time.time(), math.nextafter(self._last_saved_at, math.inf))
        return CheckpointRecord(
            invocation_id=place.lineage.invocation_id,
            correlation_id=place.lineage.correlation_id,
            state=self._states[-1],
            completed_positions=self.positions,
            parent_states=self._states[:-1],
            last_saved_at=self._last_saved_at,
            schema_version=self._schema_version,
            fan_out_progress=tuple(self._fan_outs.values()),
            next_node=self._next_node,
            session_id=place.lineage.session_id,
            session_mark=session.mark if session else None,
            metadata=dict(self._metadata),
            answered=self._answered,
        )

    def _note_nesting(self, key: FanOutKey) -> None:
        for depth, around in enumerate(key[2]):
            outer = (around.namespace, around.fan_out_node_name, key[2][:depth])
            self._nested.setdefault(outer, {}).setdefault(around.fan_out_index, []).append(key)

    def _forget_within(self, key: FanOutKey, index: int | None = None) -> None:
        """Drop the fan-outs nested in one instance of this one, or in any."""
        instances = self._nested.get(key, {})
        for each in list(instances) if index is None else [index]:
            for nested in instances.pop(each, ()):
                self._fan_outs.pop(nested, None)
                self._resumable.discard(nested)
                self._nested.pop(nested, None)


def _key_of(place: Place, fork: Fork | None) -> FanOutKey | None:
    """What identifies this fan-out across a resume (§10.11), or None if nothing does."""
    namespace, name = place.namespace[:-1], place.namespace[-1]
    if fork is None:
        return namespace, name, ()
    if fork.instance is None:
        return None
    key = (namespace, name, lineage_of(*fork.instance))
    # A resumed instance starts over, so its first pass through a loop must not meet the results of a later one.
    if key in fork.fan_outs_entered:
        return None
    fork.fan_outs_entered.add(key)
    return key


def _require_same_count(place: Place, saved: FanOutProgress, count: int) -> None:
    if not saved.instance_count == len(saved.instances) == count:
        reason = f"fan-out {saved.fan_out_node_name!r} had {saved.instance_count} instances, and now has {count}"
        raise Abort(CheckpointRecordInvalid(place.lineage.invocation_id, reason))
