"""Playing what every graph is made of: function and subgraph nodes, scripts, and the operations that need no engine."""

import asyncio
from collections import Counter
from collections.abc import Hashable
from typing import Any

from conformkit.suites.openarmature.plan.graphs import FunctionNode, Script, SubgraphNode
from conformkit.suites.openarmature.plan.operations import If, Keep, Mark, Next, Raise, Sleep, Write
from conformkit.suites.openarmature.plan.steps import Invoke
from conformkit.suites.openarmature.plan.values import Failure
from conformkit.suites.openarmature.player.expressions import KEPT, error_of, evaluate, evaluate_all, holds
from conformkit.suites.openarmature.player.graphs import body_of, compile_subgraph, given
from conformkit.suites.openarmature.player.invoking import invoke
from conformkit.suites.openarmature.player.probes import Probes, instance
from conformkit.suites.openarmature.player.stage import Call, Part, Repertoire, Site


def _function_node(node: FunctionNode, site: Site, builder: Any, middleware: list[Any]) -> None:
    builder.add_node(node.name, body_of(node.body, site), middleware=middleware)


def _subgraph_node(node: SubgraphNode, site: Site, builder: Any, middleware: list[Any]) -> None:
    projection = given(node, "inputs", "outputs", "projects_in", "projects_out")
    builder.add_subgraph_node(node.name, compile_subgraph(node.graph, site), **projection, middleware=middleware)


def _script(script: Script, site: Site) -> list[Any]:
    async def middleware(state: Any, next_: Any) -> dict[str, Any]:
        call = Call(site, state, next_)
        with call.exits:
            await call.run(script.body)
        return call.update

    return [middleware]


async def _write(op: Write, call: Call) -> None:
    for name, value in evaluate_all(op.update, call.state, call.site).items():
        call.write(name, value)


class _Schedules(Part):
    """Counts the runs of each `raise`."""

    async def start(self) -> None:
        self._runs: Counter[Hashable] = Counter()

    def due(self, op: Raise) -> Failure | None:
        """What this run raises."""
        spans = {"correlation_id": self.api.context.current_correlation_id(), "step": self.stage.index}
        key = id(op), spans.get(op.counted_per), instance(self.stage)
        run = self._runs[key]
        self._runs[key] += 1
        for spell in op.schedule:
            if run < spell.runs:
                return spell.error
            run -= spell.runs
        return op.error


async def _raise(op: Raise, call: Call) -> None:
    if failure := call.stage.part(_Schedules).due(op) if op.schedule else op.error:
        raise error_of(failure)


async def _sleep(op: Sleep, call: Call) -> None:
    try:
        await asyncio.sleep(op.ms / 1000)
    except asyncio.CancelledError:
        await call.run(op.on_cancel)
        raise


async def _if(op: If, call: Call) -> None:
    await call.run(op.then if holds(op.test, call.state, call.site) else op.otherwise)


async def _next(op: Next, call: Call) -> None:
    try:
        update = await call.rest(call.state.model_copy(update=op.changes) if op.changes else call.state)
    except Exception:
        if op.on_error is None:
            raise
        await call.run(op.on_error)
    else:
        for name, value in update.items():
            call.write(name, value)


async def _keep(op: Keep, call: Call) -> None:
    call.exits.callback(KEPT.reset, KEPT.set(evaluate(op.value, call.state, call.site)))


async def _mark(op: Mark, call: Call) -> None:
    call.stage.note("middleware_log", op.text)


PLAY = Repertoire(
    parts=(Probes, _Schedules),
    operations={Write: _write, Raise: _raise, Sleep: _sleep, If: _if, Next: _next, Keep: _keep, Mark: _mark},
    middleware={Script: _script},
    nodes={FunctionNode: _function_node, SubgraphNode: _subgraph_node},
    steps={Invoke: invoke},
)
