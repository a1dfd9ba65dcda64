"""Building and running a graph."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from openarmature import graph as official
from openarmature.graph import END, State, SubscribedObserver, append, concat_flatten, last_write_wins, merge, merge_all

from conformkit.suites.openarmature.drivers.official.lacks import call_if_able, lacks

__all__ = [
    "END",
    "BranchSpec",
    "GraphBuilder",
    "State",
    "SubscribedObserver",
    "append",
    "concat_flatten",
    "last_write_wins",
    "merge",
    "merge_all",
]


@dataclass(frozen=True)
class Completed:
    """The package returns the state alone."""

    state: Any
    outcome: str = "completed"


class CompiledGraph:
    """`subgraphs` are the nodes at any depth that run a subgraph, each with that subgraph's name."""

    def __init__(self, graph: Any, name: str | None, subgraphs: set[tuple[str, str | None]]) -> None:
        self.official = graph
        self.name = name
        self.subgraphs = subgraphs
        self._observers: list[Any] = []
        self._unclosed: list[str] = []

    def __getattr__(self, name: str) -> Any:
        return getattr(self.official, name)

    def attach_observer(self, observer: Any, **options: Any) -> Any:
        self._adopt(observer)
        return self.official.attach_observer(observer, **options)

    async def run(self, state: Any, observers: Iterable[Any] = (), **options: Any) -> Completed:
        observers = [*observers, self._note_invocation]
        for observer in observers:
            self._adopt(observer)
        return Completed(await call_if_able(self.official.invoke, state, observers, **options))

    async def drain(self, timeout: float | None = None) -> Any:
        """The package's observers keep an invocation's outer spans open until their owner closes it."""
        summary = await self.official.drain(timeout)
        while self._unclosed:
            invocation_id = self._unclosed.pop(0)
            for observer in self._observers:
                if hasattr(observer, "close_invocation"):
                    observer.close_invocation(invocation_id)
        return summary

    def _adopt(self, observer: Any) -> None:
        """Fixtures detach a subgraph by its name, and the package by its node's. Observability §4.4 allows either."""
        self._observers.append(observer)
        if detached := getattr(observer, "detached_subgraphs", None):
            observer.detached_subgraphs = frozenset(detached).union(
                node for node, name in self.subgraphs if name in detached
            )

    async def _note_invocation(self, event: Any) -> None:
        if isinstance(event, official.InvocationStartedEvent):
            self._unclosed.append(event.invocation_id)


class BranchSpec:
    def __init__(self, subgraph: CompiledGraph | None = None, **options: Any) -> None:
        self.official = official.BranchSpec(subgraph and subgraph.official, **options)
        self.subgraphs = subgraph.subgraphs if subgraph else set()


class GraphBuilder:
    """The package's graphs have no name. The node that runs one carries it, as `subgraph_identity`."""

    def __init__(self, state_cls: Any, name: str | None = None) -> None:
        self._builder = official.GraphBuilder(state_cls)
        self._name = name
        self._identities: dict[str, str | None] = {}
        self._subgraphs: set[tuple[str, str | None]] = set()

    def __getattr__(self, name: str) -> Any:
        if not hasattr(self._builder, name):
            lacks(f"`GraphBuilder.{name}`")
        return getattr(self._builder, name)

    def add_subgraph_node(self, name: str, subgraph: CompiledGraph, middleware: Iterable[Any], **fields: Any) -> None:
        self._builder.add_subgraph_node(name, subgraph.official, _projection(**fields), middleware=middleware)
        self._identities[name] = subgraph.name
        self._subgraphs |= {(name, subgraph.name), *subgraph.subgraphs}

    def add_fan_out_node(self, name: str, subgraph: CompiledGraph, **options: Any) -> None:
        self._builder.add_fan_out_node(name, subgraph=subgraph.official, subgraph_identity=subgraph.name, **options)
        self._subgraphs |= subgraph.subgraphs

    def add_parallel_branches_node(self, name: str, branches: dict[str, BranchSpec], **options: Any) -> None:
        specs = {key: branch.official for key, branch in branches.items()}
        self._builder.add_parallel_branches_node(name, branches=specs, **options)
        self._subgraphs.update(*(branch.subgraphs for branch in branches.values()))

    def compile(self) -> CompiledGraph:
        graph = self._builder.compile()
        named = {node: replace(graph.nodes[node], subgraph_identity=name) for node, name in self._identities.items()}
        return CompiledGraph(replace(graph, nodes={**graph.nodes, **named}), self._name, self._subgraphs)


def _projection(projects_in: list[str] | None = None, projects_out: list[str] | None = None, **maps: Any) -> Any:
    if projects_in is None and projects_out is None:
        return official.ExplicitMapping(**maps) if maps else None
    if maps:
        lacks("way to give a subgraph node two forms of projection")
    return official.DeclaredSameName(in_fields=projects_in or (), out_fields=projects_out or ())
