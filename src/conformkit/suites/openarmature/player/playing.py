"""Playing one Scenario on a bound implementation."""

import asyncio
import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from conformkit.runner.driver import DriverError, Json, Unsupported
from conformkit.suites.openarmature.player import graphs
from conformkit.suites.openarmature.player.binding import Binding
from conformkit.suites.openarmature.player.clock import VirtualTimeLoop
from conformkit.suites.openarmature.player.plain import describe_error
from conformkit.suites.openarmature.player.plugged import with_plugins
from conformkit.suites.openarmature.player.probes import Probes
from conformkit.suites.openarmature.player.stage import Repertoire, Stage
from conformkit.suites.openarmature.scenario import Scenario, Step


def play(scenario: Scenario, api: Binding, repertoire: Repertoire) -> Json:
    """The Observation of the Scenario. Raises `Unsupported`, or `DriverError` for a fault of the fixture."""
    repertoire = with_plugins(repertoire, scenario.capability)
    first, *reruns = (_play_once(Stage(scenario, api, repertoire)) for _ in range(scenario.setup.get("run_count", 1)))
    return {**first, "reruns": reruns} if reruns else first


def _play_once(stage: Stage) -> Json:
    api = stage.api
    with _quiet(), asyncio.Runner(loop_factory=VirtualTimeLoop) as runner:
        # A case that is cut short leaves tasks behind, and its own error says all that there is to say.
        loop = runner.get_loop()
        loop.set_exception_handler(lambda *_: None)
        try:
            loop.run_until_complete(_perform(stage))
        except Exception:
            if not (api.lack or stage.refusal):
                raise
    if obstacle := api.lack or stage.refusal:
        raise obstacle
    return {"setup": stage.setup_record, "steps": stage.records}


@contextmanager
def _quiet() -> Iterator[None]:
    """Fixtures provoke the engine's warnings on purpose, so those are kept off standard error."""
    handler = logging.NullHandler()
    logging.root.addHandler(handler)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.root.removeHandler(handler)


async def _perform(stage: Stage) -> None:
    _cast(stage)
    try:
        for part in list(stage.parts.values()):
            await part.start()
        if "nodes" in stage.setup or "graph" in stage.setup:
            _compile(stage)
        for step in stage.scenario.steps:
            await _take(step, stage)
    finally:
        for part in reversed(list(stage.parts.values())):
            await part.close()


def _cast(stage: Stage) -> None:
    """Put on stage each part that the Scenario needs, and make sure that every directive has a reader."""
    scenario = stage.scenario
    written = {*scenario.setup, *(name for step in scenario.steps for name in step.args)}
    read = {"run_count", *graphs.READS}
    stage.part(Probes)
    for kind in stage.repertoire.parts:
        read.update(kind.reads)
        if scenario.capability in kind.capabilities or written.intersection(kind.reads):
            stage.part(kind)
    for step in scenario.steps:
        if step.kind not in stage.repertoire.steps:
            raise Unsupported(f"the player cannot take a step of the kind `{step.kind}`")
        read.update(stage.repertoire.steps[step.kind].reads)
    if unread := sorted(written - read):
        raise Unsupported(f"the player has no use for {', '.join(f'`{name}`' for name in unread)} in this case")


def _compile(stage: Stage) -> None:
    with warnings.catch_warnings(record=True, action="always") as warned:
        try:
            stage.graph = graphs.build_outermost(stage)
        except Exception as error:
            if not isinstance(getattr(error, "category", None), str) or isinstance(error, DriverError):
                raise
            stage.setup_record["compile_error"] = describe_error(error, stage.api)
            return
    categories = (getattr(each.message, "category", None) for each in warned or ())
    stage.setup_record["compile_warnings"] = [category for category in categories if isinstance(category, str)]


async def _take(step: Step, stage: Stage) -> None:
    stage.begin_step(step.args)
    if error := stage.setup_record.get("compile_error"):
        stage.record |= {"outcome": "errored", "error": error}
        return
    for part in list(stage.parts.values()):
        await part.before_step()
    await stage.repertoire.steps[step.kind].function(stage)
    if stage.refusal:
        raise stage.refusal
    if stage.graph is not None and "drain" not in stage.record:
        await stage.graph.drain()
    for part in list(stage.parts.values()):
        await part.after_step()
