"""Playing one Plan on a bound implementation."""

import asyncio
import copy
import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.plan import Plan
from conformkit.suites.openarmature.plan.graphs import Graph
from conformkit.suites.openarmature.plan.steps import Step
from conformkit.suites.openarmature.player.binding import Binding
from conformkit.suites.openarmature.player.clock import VirtualTimeLoop
from conformkit.suites.openarmature.player.graphs import compile_graph
from conformkit.suites.openarmature.player.plain import describe_error, is_specified
from conformkit.suites.openarmature.player.stage import Repertoire, Stage


def play(plan: Plan, api: Binding, repertoire: Repertoire) -> Json:
    """What the Plan's channels recorded. Raises `Unsupported`, or `DriverError` for a fault of the fixture."""
    stage = Stage(plan, api, repertoire)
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
    async with stage.cleanup:
        for part in stage.parts:
            await part.start()
        if stage.plan.graph:
            _compile(stage.plan.graph, stage)
        if "compile_error" not in stage.setup_record:
            for step in stage.plan.steps:
                await _take(step, stage)


def _compile(graph: Graph, stage: Stage) -> None:
    with warnings.catch_warnings(record=True, action="always") as warned:
        try:
            stage.graph = compile_graph(graph, stage)
        except Exception as error:
            # Some compile errors have no category, such as that for an unknown `on_empty` (pipeline-utilities §9).
            if not (is_specified(error) or type(error) is ValueError):
                raise
            stage.setup_record["compile_error"] = describe_error(error, stage.api)
            return
    categories = (getattr(each.message, "category", None) for each in warned or ())
    stage.setup_record["compile_warnings"] = [category for category in categories if isinstance(category, str)]


async def _take(step: Step, stage: Stage) -> None:
    stage.record = copy.deepcopy(stage.plan.blank)
    stage.records.append(stage.record)
    for part in stage.parts:
        await part.before_step(step)
    await stage.repertoire.steps[type(step)](step, stage)
    if stage.refusal:
        raise stage.refusal
    if stage.graph is not None and "drain" not in stage.record:
        await stage.graph.drain()
    for part in stage.parts:
        await part.after_step()
