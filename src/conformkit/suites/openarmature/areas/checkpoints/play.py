"""Playing the checkpointer, watched from outside, and the ways in which a run is cut short."""

import dataclasses
import time
from collections.abc import Awaitable, Callable, Iterable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from conformkit.suites.openarmature.plan import Plan, surroundings
from conformkit.suites.openarmature.plan.graphs import FanOutNode, Node
from conformkit.suites.openarmature.plan.steps import Invoke, Step, Stop
from conformkit.suites.openarmature.player.expressions import migrated
from conformkit.suites.openarmature.player.invoking import delete_from, initial_state
from conformkit.suites.openarmature.player.stage import Part, Repertoire, Site


class _Crashed(Exception):
    """Raised by every save from a crash on, so that the run ends and nothing more is stored."""


class _Aborted(BaseException):
    """Unwinds a fan-out past its error policy."""


class _Watched:
    """The implementation's checkpointer, with each save noted. It may have several methods for kinds of save."""

    def __init__(self, part: "_Checkpoints") -> None:
        self._part = part

    def __getattr__(self, name: str) -> Any:
        member = getattr(self._part.checkpointer, name)
        return partial(self._part.save, member) if name.startswith("save") else member


class _Checkpoints(Part):
    checkpointer: Any

    @staticmethod
    def is_wanted(plan: Plan) -> bool:
        return plan.checkpoints is not None

    async def start(self) -> None:
        assert self.plan.checkpoints is not None
        self._declared, api, cleanup = self.plan.checkpoints, self.api.checkpoint, self.stage.cleanup
        self._stops: list[Stop] = []
        self._stopped: Stop | None = None
        if self._declared.store == "sqlite":
            folder = Path(cleanup.enter_context(TemporaryDirectory()))
            self.checkpointer = await cleanup.enter_async_context(api.SQLiteCheckpointer(folder / "runs.db"))
        elif self._declared.flush_every:
            self.checkpointer = api.InMemoryCheckpointer(fan_out_flush_every=self._declared.flush_every)
        else:
            self.checkpointer = api.InMemoryCheckpointer()
        if seed := self._declared.seed:
            await self.checkpointer.save(seed["invocation_id"], _record_of(seed, api))

    def configure(self, builder: Any, site: Site) -> None:
        if site.outermost:
            builder.with_checkpointer(_Watched(self))
            for each in self._declared.migrations:
                builder.with_state_migration(each.from_version, each.to_version, partial(self._migrate, each, site))

    def around(self, node: Node) -> Iterable[Any]:
        stops = (stop for step in self.plan.steps if isinstance(step, Invoke) for stop in step.stops)
        aborted = isinstance(node, FanOutNode) and any((stop.how, stop.node) == ("abort", node.name) for stop in stops)
        return [_fail_when_aborted] if aborted else []

    async def before_step(self, step: Step) -> None:
        self._stops, self._stopped = [], None
        if not isinstance(step, Invoke):
            return
        if step.warm_up_runs:
            await self._warm_up(step)
        if step.overwrite and step.resume and (resumed := self.stage.invocation_id(step.resume)):
            await self._overwrite(resumed, step.overwrite)
        self._stops = step.stops

    async def save(self, write: Callable[[str, Any], Awaitable[None]], invocation_id: str, record: Any) -> None:
        if self._stopped is None:
            await write(invocation_id, record)
            self.stage.note_save(record)
            self._stopped = next((each for each in self._stops if _is_reached(each, record)), None)
        elif self._stopped.how == "abort":
            return  # The fan-out is failing already, and has to be left to do so.
        if self._stopped is not None:
            raise _Crashed if self._stopped.how == "crash" else _Aborted

    async def after_step(self) -> None:
        record, checkpointer = self.stage.record, self.checkpointer
        if self._stopped and self._stopped.how == "crash":
            record["outcome"] = "crashed"
            record.pop("error", None)
        elif "error" not in record and any(each.how == "crash" for each in self._stops):
            self.stage.note_error(LookupError("The run ended without the save that it should crash after."))
        await delete_from(checkpointer, "checkpoints", self.stage)
        if "invocation_id" in record:
            record["saved_record"] = self.stage.plain(await checkpointer.load(record["invocation_id"]))
        paused = await checkpointer.suspensions.list() if hasattr(checkpointer, "suspensions") else ()
        held = {"suspended": paused, "checkpoint": await checkpointer.list()}
        record["backend_records"] = [
            {"invocation_id": each.invocation_id, "record_type": kind} for kind in held for each in held[kind]
        ]

    async def _warm_up(self, step: Invoke) -> None:
        stage = self.stage
        record, stage.record = stage.record, {}
        for _ in range(step.warm_up_runs):
            state = initial_state(Invoke(step.state or {}), stage)
            try:
                await stage.graph.run(state)
            except Exception as error:
                # A node may fail on purpose. After any other error the store is not as the case needs it.
                if getattr(error, "category", None) != "node_exception":
                    raise
        await stage.graph.drain()
        stage.record = record

    async def _overwrite(self, invocation_id: str, fields: dict[str, Any]) -> None:
        def changed(state: Any) -> Any:
            values = dict(state)
            values |= {name: value for name, value in fields.items() if name in values}
            return values if isinstance(state, dict) else state.model_copy(update=values)

        if (record := await self.checkpointer.load(invocation_id)) is not None:
            states = {"state": changed(record.state), "parent_states": tuple(map(changed, record.parent_states))}
            await self.checkpointer.save(invocation_id, dataclasses.replace(record, **states))

    def _migrate(self, migration: surroundings.Migration, site: Site, state: dict[str, Any]) -> dict[str, Any]:
        self.stage.note(
            "state_migrations", {"from_version": migration.from_version, "to_version": migration.to_version}
        )
        return migrated(migration, state, site)


def _is_reached(stop: Stop, record: Any) -> bool:
    if stop.instance is None:
        return any(position.node_name == stop.node for position in record.completed_positions)
    fan_outs = (each.instances for each in record.fan_out_progress if each.fan_out_node_name == stop.node)
    return any(stop.instance < len(each) and each[stop.instance].state == "completed" for each in fan_outs)


async def _fail_when_aborted(state: Any, next_: Any) -> Any:
    try:
        return await next_(state)
    except _Aborted:
        raise RuntimeError("the fan-out was aborted") from None


def _record_of(seed: surroundings.SeededCheckpoint, api: Any) -> Any:
    """The record in the implementation's own classes, whose sequences are tuples."""
    item_classes = {
        "completed_positions": api.NodePosition,
        "completed_inner_positions": api.NodePosition,
        "fan_out_progress": api.FanOutProgress,
        "instances": api.FanOutInstanceProgress,
        "enclosing_fan_out_lineage": api.EnclosingFanOutInstance,
    }

    def converted(name: str, value: Any) -> Any:
        if name in item_classes:
            return tuple(item_classes[name](**fields_of(item)) for item in value)
        return tuple(value) if name in ("namespace", "parent_states") else value

    def fields_of(record: Any) -> dict[str, Any]:
        return {name: converted(name, value) for name, value in record.items()}

    return api.CheckpointRecord(**fields_of(seed), last_saved_at=time.time())


PLAY = Repertoire(parts=(_Checkpoints,))
