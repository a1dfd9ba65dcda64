"""The checkpointer, the ways in which a first run is cut short, and the resume (§5.6)."""

import dataclasses
import time
from collections.abc import Awaitable, Callable, Iterable
from contextlib import AsyncExitStack, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from msgspec.structs import asdict

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.areas.checkpoints import directives as written
from conformkit.suites.openarmature.fixture.problems import did_you_mean
from conformkit.suites.openarmature.player import invoking
from conformkit.suites.openarmature.player.stage import (
    GraphSite,
    Handler,
    NodeSite,
    Part,
    Repertoire,
    Stage,
    StepHandler,
)
from conformkit.suites.openarmature.scenario import RESUME, Step

_SEEDED_ID = "seeded-invocation"


def _raise_during_migration(_: object) -> Json:
    raise RuntimeError("raises_during_migration")


_MIGRATIONS: dict[written.Migrate, Callable[[dict[str, Any]], dict[str, Any]]] = {
    "add_new_field_default": lambda state: {**state, "new_field": "v2_default"},
    "add_v2_field": lambda state: {**state, "v2_field": "v2_default"},
    "add_v3_field": lambda state: {**state, "v3_field": "v3_default"},
    "identity_passthrough": dict,
    "irrelevant": dict,
    "raises_during_migration": _raise_during_migration,
    "raises_keyerror": lambda state: state["a key that no state has"],
    "should_not_run": lambda state: state["this migration should not run"],
}


class _Crashed(Exception):
    """Raised by every save from a crash on, so that the run ends and nothing more is stored."""


class _Aborted(BaseException):
    """Unwinds a fan-out past its error policy."""


@dataclasses.dataclass(frozen=True)
class _Boundary:
    """The save after which a run stops: that of a node, or with `index`, that of one of its instances."""

    node: str
    index: int | None
    stop: type[BaseException]

    def is_reached_by(self, record: Any) -> bool:
        if self.index is None:
            return any(position.node_name == self.node for position in record.completed_positions)
        fan_outs = (each.instances for each in record.fan_out_progress if each.fan_out_node_name == self.node)
        return any(self.index < len(instances) and instances[self.index].state == "completed" for instances in fan_outs)


class _Watched:
    """The implementation's checkpointer, with each save noted. It may have several methods for kinds of save."""

    def __init__(self, part: "Checkpoints") -> None:
        self._part = part

    def __getattr__(self, name: str) -> Any:
        member = getattr(self._part.checkpointer, name)
        return partial(self._part.save, member) if name.startswith("save") else member


class Checkpoints(Part):
    reads = (
        *("checkpointer", "populate_checkpointer_via_runs", "crash_injection"),
        *("seeded_record", "migrations", "runtime_state_subclass"),
    )

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self.checkpointer: Any = None
        self.aborts: list[_Boundary] = []
        self._boundaries: list[_Boundary] = []
        self._stopped_at: _Boundary | None = None
        self._node_names: set[str] = set()
        self._cleanup = AsyncExitStack()

    async def start(self) -> None:
        api, setup = self.api.checkpoint, self.stage.setup
        match setup.get("checkpointer", written.Checkpointer):
            case "in_memory":
                self.checkpointer = api.InMemoryCheckpointer()
            case "sqlite":
                folder = Path(self._cleanup.enter_context(TemporaryDirectory()))
                self.checkpointer = await self._cleanup.enter_async_context(api.SQLiteCheckpointer(folder / "runs.db"))
            case written.BatchedCheckpointer(fan_out_internal_save_batching=batching):
                self.checkpointer = api.InMemoryCheckpointer(fan_out_flush_every=batching.flush_every)
            case _:
                self.stage.refuse("The case uses checkpoints, and names no `checkpointer`.")
        if seeded := setup.get("seeded_record", written.SeededRecord):
            await self.checkpointer.save(_SEEDED_ID, _record_of(seeded, api))

    def configure(self, builder: Any, site: GraphSite) -> None:
        if site.outermost:
            builder.with_checkpointer(_Watched(self))
            for each in self.stage.setup.get("migrations", list[written.Migration]) or ():
                builder.with_state_migration(each.from_version, each.to_version, self._migration(each))

    def around(self, site: NodeSite) -> Iterable[Any]:
        self._node_names.add(site.name)
        return [_fail_when_aborted] if "abort_after_instance" in site.args.values.get("fan_out", ()) else []

    async def before_step(self) -> None:
        self._boundaries, self._stopped_at = [], None
        if runs := self._for_this_step("populate_checkpointer_via_runs", int):
            await self._populate(runs)
        if self.stage.index == 0:
            self._boundaries += self.aborts
        if crash := self._for_this_step("crash_injection", written.CrashInjection):
            self._boundaries.append(self._crash_boundary(crash))
        self.stage.record |= {"checkpoint_saves": [], "state_migrations": []}

    def state_class(self, declared: Any) -> Any:
        subclass = self.stage.setup.get("runtime_state_subclass", written.StateSubclass)
        return type("RuntimeState", (declared,), asdict(subclass)) if subclass else declared

    async def save(self, write: Callable[[str, Any], Awaitable[None]], invocation_id: str, record: Any) -> None:
        if self._stopped_at is None:
            await write(invocation_id, record)
            self.stage.note("checkpoint_saves", record)
            self._stopped_at = next((each for each in self._boundaries if each.is_reached_by(record)), None)
        elif self._stopped_at.stop is _Aborted:
            return  # The fan-out is failing already, and has to be left to do so.
        if self._stopped_at is not None:
            raise self._stopped_at.stop

    async def after_step(self) -> None:
        record = self.stage.record
        if self._stopped_at and self._stopped_at.stop is _Crashed:
            record["outcome"] = "crashed"
            record.pop("error", None)
        elif "error" not in record and any(each.stop is _Crashed for each in self._boundaries):
            self.stage.note_error(LookupError("The run ended without the save that `crash_injection` waits for."))
        if "invocation_id" in record:
            record["saved_record"] = self.stage.plain(await self.checkpointer.load(record["invocation_id"]))

    async def close(self) -> None:
        await self._cleanup.aclose()

    def _for_this_step(self, name: str, type: Any) -> Any:
        """A directive of the step. One that is written on the case is the first step's."""
        index = self.stage.index
        return self.stage.args.get(name, type) if index == 0 or name in self.stage.scenario.steps[index].args else None

    def _crash_boundary(self, crash: written.CrashInjection) -> _Boundary:
        instance = crash.after_fan_out_instance
        node = instance.node if instance else str(crash.after_node)
        if node not in self._node_names:
            self.stage.refuse(
                f"`crash_injection` names `{node}`, which is no node.{did_you_mean(node, self._node_names)}"
            )
        return _Boundary(node, instance.index if instance else None, _Crashed)

    async def _populate(self, runs: int) -> None:
        """These runs are no part of the step, so what they record is thrown away."""
        stage = self.stage
        assert stage.graph is not None
        record, stage.record = stage.record, {}
        for _ in range(runs):
            state = invoking.fresh_state(stage)
            with suppress(Exception):
                await stage.graph.run(state)
        await stage.graph.drain()
        stage.record = record

    def _migration(self, migration: written.Migration) -> Callable[[dict[str, Any]], dict[str, Any]]:
        def migrate(state: dict[str, Any]) -> dict[str, Any]:
            self.stage.note(
                "state_migrations", {"from_version": migration.from_version, "to_version": migration.to_version}
            )
            return _MIGRATIONS[migration.migrate](state)

        return migrate


def _abort_after_instance(index: int, site: NodeSite) -> list[Any]:
    if Checkpoints not in site.stage.parts:
        site.stage.refuse("`abort_after_instance` needs a `checkpointer`.")
    site.stage.part(Checkpoints).aborts.append(_Boundary(site.name, index, _Aborted))
    return []


async def _fail_when_aborted(state: Any, next_: Any) -> Any:
    try:
        return await next_(state)
    except _Aborted:
        raise RuntimeError("the fan-out was aborted") from None


async def _resume(stage: Stage) -> None:
    own, invocation_id = stage.scenario.steps[stage.index].args, _resumed_id(stage)
    if (fields := own.get("resume_with_modified_items")) and invocation_id and Checkpoints in stage.parts:
        await _overwrite(stage.part(Checkpoints).checkpointer, invocation_id, fields)
    # The case's ids were the first run's. Passing them again would hide an engine that fails to restore one.
    ids = {"invocation_id": own.get("caller_invocation_id"), "correlation_id": own.get("caller_correlation_id")}
    session = {name: value for name, value in (_first_run(stage)[0].args | own).items() if name == "session_id"}
    await invoking.invoke(stage, resume_invocation=invocation_id, **ids, **session)


def _first_run(stage: Stage) -> tuple[Step, dict[str, Any]]:
    """The step that the current one resumes, and its record."""
    index = stage.scenario.steps[stage.index].within or 0
    return stage.scenario.steps[index], stage.records[index]


def _resumed_id(stage: Stage) -> str | None:
    seeded = "from_seeded_record" in stage.args
    if seeded == ("from_first_run" in stage.args):
        stage.refuse("`resume` needs exactly one of `from_first_run` and `from_seeded_record`.")
    if seeded and "seeded_record" not in stage.setup:
        stage.refuse("`from_seeded_record` needs a `seeded_record`.")
    if not seeded and stage.index == 0:
        stage.refuse("`from_first_run` needs a run before the `resume`.")
    return _SEEDED_ID if seeded else _first_run(stage)[1].get("invocation_id")


async def _overwrite(checkpointer: Any, invocation_id: str, fields: dict[str, Any]) -> None:
    def changed(state: Any) -> Any:
        values = dict(state)
        values |= {name: value for name, value in fields.items() if name in values}
        return values if isinstance(state, dict) else state.model_copy(update=values)

    if (record := await checkpointer.load(invocation_id)) is not None:
        states = {"state": changed(record.state), "parent_states": tuple(map(changed, record.parent_states))}
        await checkpointer.save(invocation_id, dataclasses.replace(record, **states))


def _record_of(seeded: written.SeededRecord, api: Any) -> Any:
    """The record, in the implementation's own classes."""
    classes: dict[type, Any] = {
        written.Position: api.NodePosition,
        written.InstanceProgress: api.FanOutInstanceProgress,
        written.EnclosingInstance: api.EnclosingFanOutInstance,
        written.FanOutProgress: api.FanOutProgress,
    }

    def fields_of(struct: Any) -> dict[str, Any]:
        return {name: convert(value) for name, value in asdict(struct).items()}

    def convert(value: Any) -> Any:
        if type(value) in classes:
            return classes[type(value)](**fields_of(value))
        return tuple(map(convert, value)) if isinstance(value, tuple) else value

    ids = {"invocation_id": _SEEDED_ID, "correlation_id": "seeded-correlation"}
    return api.CheckpointRecord(**ids, last_saved_at=time.time(), **fields_of(seeded))


PLAY = Repertoire(
    parts=(Checkpoints,),
    steps={
        RESUME: StepHandler(
            _resume, reads=(*invoking.READS, "from_first_run", "from_seeded_record", "resume_with_modified_items")
        )
    },
    wrappers={"abort_after_instance": Handler(_abort_after_instance)},
)
