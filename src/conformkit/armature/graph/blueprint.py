"""A compiled graph's structure: its nodes, its edges, and the checks that they fit together (graph-engine §2)."""

import enum
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import Any, ClassVar, Final, TypeAlias

from msgspec import Struct

from conformkit.armature._delivery import SubscribedObserver
from conformkit.armature._place import Place
from conformkit.armature.events import ScopeKind
from conformkit.armature.graph.errors import CompileError, EdgeException, RoutingError
from conformkit.armature.graph.state import Schema
from conformkit.armature.pipeline import Middleware, Update


class End(enum.Enum):
    """The type of `END`, which is no string, so that a node may be named "END"."""

    END = enum.auto()

    def __repr__(self) -> str:
        return "END"


END: Final = End.END

Edge: TypeAlias = str | End | Callable[[Any], str | End]


@dataclass(frozen=True, kw_only=True, eq=False)
class Node(ABC):
    """One kind of work that a graph can do at a step."""

    kind: ClassVar[ScopeKind]
    name: str
    middleware: tuple[Middleware, ...]

    def subgraphs(self) -> Sequence["Blueprint"]:
        return ()

    def named_branches(self) -> Mapping[str, "Blueprint | None"]:
        """Each parallel branch, with its graph if it has one."""
        return {}

    def check(self, schema: Schema[Any]) -> Sequence[str]:
        """Raise what is wrong with the node in this graph. Returns the fields that it projects in and back out."""
        return ()

    def plan(self, state: Any) -> "Plan":
        """Settle what has to be known before an attempt's `started` event."""
        return NO_PLAN

    @abstractmethod
    def run(self, state: Any, plan: "Plan", frame: Any, place: Place) -> Awaitable[Update]:
        """Make one attempt. `frame` is the run of the graph that holds the node."""


_NO_FIELDS: Mapping[str, Any] = MappingProxyType({})


class Plan(Struct, frozen=True):
    """What a node settled before an attempt: fields for its node events and its scope, and the branches to run."""

    event_fields: Mapping[str, Any] = _NO_FIELDS
    scope_fields: Mapping[str, Any] = _NO_FIELDS
    branches: tuple[str, ...] = ()


NO_PLAN = Plan()


@dataclass(frozen=True, kw_only=True, eq=False)
class FunctionNode(Node):
    """The user's own function, made async if it was not."""

    kind = "node"
    function: Callable[[Any], Awaitable[Update]]

    def run(self, state: Any, plan: Plan, frame: Any, place: Place) -> Awaitable[Update]:
        return self.function(state)


@dataclass(frozen=True, slots=True, eq=False)
class Blueprint:
    """What the engine needs in order to run a graph, on its own or inside another."""

    name: str | None
    schema: Schema[Any]
    entry: str
    nodes: Mapping[str, Node]
    edges: Mapping[str, Edge]
    targets: Mapping[str, Sequence[str | End]] = field(default_factory=dict)
    """Where each conditional edge may lead, if that was declared."""
    observers: list[SubscribedObserver] = field(default_factory=list)

    def route(self, source: str, state: Any) -> str | End:
        """Follow the edge out of a node, on the state after its update (§3)."""
        target: object = self.edges.get(source)
        if target is None:
            raise RoutingError(f"node {source!r} has no outgoing edge; add one, to END if it is last", source, state)
        if callable(target):
            try:
                target = target(state)
            except Exception as error:
                raise EdgeException(source, error, state) from error
            if source in self.targets and target not in self.targets[source]:
                message = f"the edge out of node {source!r} returned {target!r}, which is not among its targets"
                raise RoutingError(message, source, state)
        if target is END or (isinstance(target, str) and target in self.nodes):
            return target
        raise RoutingError(f"the edge out of node {source!r} returned {target!r}, not a node or END", source, state)

    def family(self) -> set["Blueprint"]:
        """This graph and all that run inside it."""
        children = {child for node in self.nodes.values() for child in node.subgraphs()}
        return {self}.union(*(child.family() for child in children))


def check_topology(entry: str, nodes: Mapping[str, Node], edges: Sequence[tuple[str, Edge]]) -> None:
    """Refuse a dangling edge, a second edge out of a node, and a node that nothing leads to."""
    if entry not in nodes:
        raise CompileError("dangling_edge", f"the entry is {entry!r}, which is not a node")
    sources = set()
    for source, target in edges:
        check_ends(source, [source] if callable(target) else [source, target], nodes)
        if source in sources:
            message = f"node {source!r} has more than one outgoing edge; to branch, use one conditional edge"
            raise CompileError("multiple_outgoing_edges", message)
        sources.add(source)
    reached = set(_reachable(entry, nodes, dict(edges)))
    for name in nodes:
        if name not in reached:
            raise CompileError("unreachable_node", f"no path leads from the entry {entry!r} to node {name!r}")


def check_ends(source: str, names: Sequence[str | End], nodes: Mapping[str, Node]) -> None:
    """Refuse an edge that names what is not a node."""
    for name in names:
        if name is not END and name not in nodes:
            raise CompileError("dangling_edge", f"the edge out of {source!r} names {name!r}, which is not a node")


def _reachable(entry: str, nodes: Mapping[str, Node], edges: dict[str, Edge]) -> Iterator[str]:
    edge: Edge | None = entry
    while isinstance(edge, str):
        yield edge
        edge = edges.pop(edge, None)
    if callable(edge):  # A conditional edge may return any name.
        yield from nodes
