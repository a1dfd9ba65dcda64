"""The tree of spans that every tracing back end renders: parents, detached traces and metadata (observability §3, §4)."""

import time
from abc import abstractmethod
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Generic, Literal, TypeVar

from conformkit.armature.graph.errors import NodeException
from conformkit.armature.graph.events import MetadataAugmentationEvent
from conformkit.armature.graph.scopes import Scope, ScopeClosed, ScopedEvent, ScopeKind, ScopeObserver, ScopeOpened

H = TypeVar("H")
Role = ScopeKind | Literal["detached_root"]

_ROOTS = frozenset({"invocation", "detached_root"})
_SHARED_PARENTS = frozenset({"fan_out", "parallel_branches"})
_ENGINE_CATEGORIES = frozenset({"edge_exception", "reducer_error", "routing_error", "state_validation_error"})


@dataclass(frozen=True, slots=True)
class Unit:
    """One span. A scope is one unit, except where a detached trace begins (§4.4)."""

    scope: Scope
    role: Role
    name: str
    detaches: bool = False
    """Whether the work beneath goes to other traces, which `link` then names."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Outcome:
    """How a unit ended. `state` and `final_node` are known for the invocation only."""

    status: Literal["completed", "failed", "suspended", "cancelled"]
    ended_ns: int
    error: BaseException | None = None
    category: str | None = None
    descriptor: Any = None
    state: Any = None
    final_node: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Call:
    """A typed event, such as a provider's or a tool's, with the scope and the interval in which it ran."""

    event: object
    scope: Scope
    metadata: Mapping[str, Any]
    started_ns: int
    ended_ns: int


@dataclass(slots=True)
class _Open(Generic[H]):
    units: list[tuple[Unit, H]]  # outermost first
    children: dict[Scope, Outcome | None] = field(default_factory=dict)  # an outcome awaits the parent's end

    @property
    def innermost(self) -> H:
        return self.units[-1][1]


class TreeObserver(ScopeObserver, Generic[H]):
    """Derives the tree from the engine's scopes. A back end maps it to its own handles, of type `H`."""

    def __init__(self, *, detached_subgraphs: Collection[str] = (), detached_fan_outs: Collection[str] = ()) -> None:
        self._detached_subgraphs = _names("detached_subgraphs", detached_subgraphs)
        self._detached_fan_outs = _names("detached_fan_outs", detached_fan_outs)
        self._open: dict[Scope, _Open[H]] = {}

    @abstractmethod
    def start(self, unit: Unit, parent: H | None) -> H:
        """Begin a span. Only an invocation and a detached root have no parent."""

    @abstractmethod
    def link(self, handle: H, detached_root: H) -> None:
        """Point from a dispatching span to a trace that it began."""

    @abstractmethod
    def annotate(self, handle: H, entries: Mapping[str, Any]) -> None:
        """Add caller metadata to an open span."""

    @abstractmethod
    def end(self, handle: H, unit: Unit, outcome: Outcome) -> None:
        """Finish a span. Its children have ended."""

    @abstractmethod
    def record(self, parent: H, call: Call) -> None:
        """Render a call beneath `parent`, or ignore an event of a type that the back end does not show."""

    async def __call__(self, scoped: ScopedEvent, /) -> None:
        scope = scoped.scope
        match scoped.event:
            case ScopeOpened():
                self._adopt(scope)
            case ScopeClosed() as closed:
                self._close(scope, _outcome(scope, closed, scoped.time_ns))
            case MetadataAugmentationEvent(entries=entries):
                for handle in self._augmented(scope):
                    self.annotate(handle, entries)
            case _:
                if (parent := self._caller(scope)) is not None:
                    self.record(parent.innermost, _call(scoped))

    def handle_of(self, scope: Scope) -> H:
        """Return the span that holds the scope's work, starting it ahead of the queue if need be."""
        if scope not in self._open:
            self._open[scope] = _Open(list(self._start_units(scope)))
        return self._open[scope].innermost

    def abandon(self) -> None:
        """End whatever is still open, as after a drain that timed out."""
        outcome = Outcome(status="cancelled", ended_ns=time.time_ns())
        while self._open:
            self._end(next(reversed(self._open)), outcome)

    def _adopt(self, scope: Scope) -> None:
        self.handle_of(scope)
        if scope.parent in self._open:
            self._open[scope.parent].children[scope] = None

    def _start_units(self, scope: Scope) -> Iterator[tuple[Unit, H]]:
        unit = Unit(scope, scope.kind, scope.name, self._detaches(scope))
        above = next(self._lineage(scope.parent), None)
        if above is None and scope.kind != "invocation":  # the observer is attached to a subgraph alone
            yield from self._start_trace(replace(unit, detaches=False), dispatcher=None)
        elif above is not None and scope.kind == "instance" and above.units[-1][0].detaches:
            yield from self._start_trace(unit, above.innermost)
        else:
            handle = self.start(unit, None if above is None else above.innermost)
            yield unit, handle
            if unit.detaches and scope.kind == "subgraph":
                yield from self._start_trace(Unit(scope, "subgraph", scope.graph_name or scope.name), handle)

    def _start_trace(self, unit: Unit, dispatcher: H | None) -> Iterator[tuple[Unit, H]]:
        root = Unit(unit.scope, "detached_root", unit.name)
        handle = self.start(root, None)
        if dispatcher is not None:
            self.link(dispatcher, handle)
        yield root, handle
        yield unit, self.start(unit, handle)

    def _detaches(self, scope: Scope) -> bool:
        if scope.kind == "subgraph":
            return not self._detached_subgraphs.isdisjoint((scope.name, scope.graph_name))
        return scope.kind == "fan_out" and scope.name in self._detached_fan_outs

    def _close(self, scope: Scope, outcome: Outcome) -> None:
        if scope.kind == "branch" and scope.parent in self._open:
            self._open[scope.parent].children[scope] = outcome  # §6: branches end with their node, as declared
        else:
            self._end(scope, outcome)

    def _end(self, scope: Scope, outcome: Outcome) -> None:
        if (closing := self._open.pop(scope, None)) is None:
            return
        for child, held in closing.children.items():
            self._end(child, replace(held or Outcome(status="cancelled", ended_ns=0), ended_ns=outcome.ended_ns))
        for unit, handle in reversed(closing.units):
            self.end(handle, unit, outcome)
        if scope.parent in self._open:
            self._open[scope.parent].children.pop(scope, None)

    def _lineage(self, scope: Scope | None) -> Iterator[_Open[H]]:
        while scope is not None:
            if scope in self._open:
                yield self._open[scope]
            scope = scope.parent

    def _caller(self, scope: Scope) -> _Open[H] | None:
        """Find the calling node or, once that has ended, the nearest wrapper that is not shared (§5.5)."""
        return next((held for held in self._lineage(scope) if held.units[-1][0].role not in _SHARED_PARENTS), None)

    def _augmented(self, scope: Scope) -> Iterator[H]:
        """Yield the open spans on the augmenter's own path, and none that a sibling shares (§3.4)."""
        if scope in self._open:
            # Middleware runs in the enclosing scope, while the node that it wraps may still be open.
            wrapped = (child for child in self._open[scope].children if child.kind in ("node", "subgraph"))
            yield from (handle for child in wrapped for _, handle in self._open[child].units)
        forked = False
        for held in self._lineage(scope):
            for unit, handle in reversed(held.units):
                if unit.role in _SHARED_PARENTS:
                    forked = True
                elif not (forked and unit.role in _ROOTS):
                    yield handle


def _names(argument: str, names: Collection[str]) -> frozenset[str]:
    if isinstance(names, str):
        raise TypeError(f"{argument} takes a collection of names, not the string {names!r}")
    return frozenset(names)


def _outcome(scope: Scope, closed: ScopeClosed, ended_ns: int) -> Outcome:
    return Outcome(
        status=closed.status,
        ended_ns=ended_ns,
        error=closed.error,
        category=_error_category(scope, closed.error) if closed.status == "failed" else None,
        descriptor=closed.descriptor,
        state=closed.state,
        final_node=closed.final_node,
    )


def _error_category(scope: Scope, error: BaseException | None) -> str:
    """Name the engine's own category (§4.2): whatever a node or a branch raised is a `node_exception`."""
    category = getattr(error, "category", None)
    at_boundary = scope.kind == "invocation" and not isinstance(error, NodeException)
    if isinstance(category, str) and (at_boundary or category in _ENGINE_CATEGORIES):
        return category
    return "node_exception"


def _call(scoped: ScopedEvent) -> Call:
    latency_ms = getattr(scoped.event, "latency_ms", None) or 0
    return Call(
        event=scoped.event,
        scope=scoped.scope,
        metadata=scoped.metadata,
        started_ns=max(scoped.time_ns - round(latency_ms * 1e6), scoped.scope.started_ns),
        ended_ns=scoped.time_ns,
    )
