"""Playing the directives that plug-ins add."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import msgspec

from conformkit.plugins import RECORDED, Addition, imported_additions
from conformkit.runner.driver import Unsupported
from conformkit.suites.openarmature.plan import Plan, PluggedInput
from conformkit.suites.openarmature.plan.graphs import Node
from conformkit.suites.openarmature.plan.operations import Plugged
from conformkit.suites.openarmature.plan.steps import Step
from conformkit.suites.openarmature.player.plain import to_plain
from conformkit.suites.openarmature.player.stage import Call, Part, Repertoire, Site, Stage


class _Building:
    """The `Building` that one input's function is given. It keeps what the function asks for."""

    def __init__(self, written: PluggedInput, stage: Stage, builder: Any, site: Site | None) -> None:
        self.api, self.builder, self.site = stage.api, builder, site
        self.node, self.within, self.step = written.node, dict(written.within), written.step
        self.nodes = [node.name for node in site.graph.nodes] if site else []
        self.wrappers: list[tuple[Node, Callable[..., Any]]] = []
        self.on_compiled: list[Callable[[Any], object]] = []
        self.on_invocation: list[Callable[[dict[str, Any]], object]] = []
        self.channels: list[str] = []
        self._stage, self._name = stage, written.name

    def wrap(self, node: str, middleware: Callable[..., Any]) -> None:
        if self.site is None or node not in self.nodes:
            self._stage.refuse(f"The plug-in's `{self._name}` wraps `{node}`, which is no node of its graph.")
        self.wrappers.append((self.site.graph.nodes[self.nodes.index(node)], middleware))

    def after_compile(self, function: Callable[[Any], object]) -> None:
        self.on_compiled.append(function)

    def before_invocation(self, function: Callable[[dict[str, Any]], object]) -> None:
        self.on_invocation.append(function)

    def recorder(self, name: str) -> Callable[[Any], None]:
        self.channels.append(RECORDED + name)
        return partial(self._stage.note, RECORDED + name)


class _Inputs(Part):
    """Calls the function of each case directive and inner key, as the graph that it is written for is built."""

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self._buildings: list[_Building] = []

    @staticmethod
    def is_wanted(plan: Plan) -> bool:
        return bool(plan.plugged)

    async def start(self) -> None:
        for written in self.plan.plugged:
            if _addition(written, "case", "key").function is None:
                raise Unsupported(f"the plug-in only declares `{written.name}`, for a driver of your own")
            if self.plan.graph is None:
                self._call(written, None, None)

    def configure(self, builder: Any, site: Site) -> None:
        if site.outermost:  # A step may bring a graph of its own, which replaces the case's.
            self._buildings.clear()
        for written in self.plan.plugged:
            if written.graph == (None if site.outermost else site.graph.name):
                self._call(written, builder, site)

    def around(self, node: Node) -> Iterable[Any]:
        return [middleware for each in self._buildings for wrapped, middleware in each.wrappers if wrapped is node]

    def attach(self, graph: Any, site: Site) -> None:
        for function in (function for each in self._buildings if each.site is site for function in each.on_compiled):
            function(graph)

    async def before_step(self, step: Step) -> None:
        self.stage.record |= {channel: [] for each in self._buildings for channel in each.channels}

    async def before_invocation(self, options: dict[str, Any]) -> None:
        for building in (each for each in self._buildings if each.step in (None, self.stage.index)):
            for function in building.on_invocation:
                function(options)

    def _call(self, written: PluggedInput, builder: Any, site: Site | None) -> None:
        self._buildings.append(building := _Building(written, self.stage, builder, site))
        addition = _addition(written, "case", "key")
        addition.function(msgspec.convert(written.value, addition.type), building)


def _addition(written: Plugged | PluggedInput, *kinds: str) -> Addition:
    own = (each for each in imported_additions() if (each.directory, each.name) == (written.directory, written.name))
    return [each for each in own if each.kind in kinds][-1]


async def _node_directive(op: Plugged, call: Call) -> None:
    addition = _addition(op, "node")
    update = addition.function(msgspec.convert(op.value, addition.type), to_plain(call.state, call.stage.api))
    if not isinstance(update, dict | None):
        call.stage.refuse(f"The plug-in's `{op.name}` must return a mapping or None, not {update!r}.")
    for name, value in (update or {}).items():
        call.write(name, value)


PLAY = Repertoire(parts=(_Inputs,), operations={Plugged: _node_directive})
