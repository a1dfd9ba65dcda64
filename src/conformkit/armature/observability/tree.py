"""The span tree that every tracing back end renders: parents, detached traces, metadata (observability §3, §4)."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from typing import Generic, Literal, TypeAlias, TypeVar
from weakref import WeakKeyDictionary

from conformkit.armature.errors import category_of
from conformkit.armature.events import (
    AttributeValue,
    Event,
    MetadataAugmentationEvent,
    Scope,
    ScopeClosedEvent,
    ScopeKind,
    ScopeOpenedEvent,
)
from conformkit.armature.versions import followed

H = TypeVar("H")
Role: TypeAlias = ScopeKind | Literal["detached_root"]

_ROOTS = frozenset({"invocation", "detached_root"})
_SHARED_PARENTS = frozenset({"fan_out", "parallel_branches"})
_ENGINE_CATEGORIES = frozenset({"edge_exception", "reducer_error", "routing_error", "state_validation_error"})


@dataclass(frozen=True, slots=True)
class Unit:
    """One span. A scope is one unit, except where a detached trace begins (§4.4)."""

    opened: ScopeOpenedEvent
    role: Role
    name: str
    detaches: bool = False
    """Whether the work beneath goes to other traces, which `link` then names."""


@dataclass(slots=True)
class _Open(Generic[H]):
    units: list[tuple[Unit, H]]  # outermost first
    children: dict[Scope, ScopeClosedEvent | None] = field(default_factory=dict)  # a branch's end is held here

    @property
    def unit(self) -> Unit:
        return self.units[-1][0]

    @property
    def handle(self) -> H:
        return self.units[-1][1]


class TreeObserver(ABC, Generic[H]):
    """Derives the tree from the engine's scopes. A back end maps it to its own handles, of type `H`."""

    def __init__(self, *, detached_subgraphs: Collection[str] = (), detached_fan_outs: Collection[str] = ()) -> None:
        self._detached_subgraphs = _names("detached_subgraphs", detached_subgraphs)
        self._detached_fan_outs = _names("detached_fan_outs", detached_fan_outs)
        self._spec = followed()
        self._open: dict[Scope, _Open[H]] = {}
        # The spans that calls go beneath. A call that is still running holds its scope, and so keeps the entry.
        self._callers: WeakKeyDictionary[Scope, H] = WeakKeyDictionary()

    @abstractmethod
    def start(self, unit: Unit, parent: H | None) -> H:
        """Begin a span. Only an invocation and a detached root have no parent."""

    @abstractmethod
    def link(self, handle: H, detached_root: H) -> None:
        """Point from a dispatching span to a trace that it began."""

    @abstractmethod
    def annotate(self, handle: H, entries: Mapping[str, AttributeValue]) -> None:
        """Add caller metadata to an open span."""

    @abstractmethod
    def end(self, handle: H, unit: Unit, closed: ScopeClosedEvent) -> None:
        """Finish a span. Its children have ended."""

    @abstractmethod
    def record(self, parent: H, event: Event) -> None:
        """Render a provider's or a tool's event beneath `parent`, and ignore an event of any other type."""

    def takes_late_calls(self) -> bool:
        """Whether a call that outlives its node, as a deferred tool can, still goes beneath that node (§5.5)."""
        return self._spec.since("0.118.0")

    def record_late(self, event: Event) -> None:
        """Render an event that has no span to go beneath. By default it is dropped."""

    def enter_scope(self, event: ScopeOpenedEvent, /) -> AbstractContextManager[object]:
        """The context for a scope's work to run in. By default it does nothing."""
        return nullcontext()

    async def __call__(self, event: Event, /) -> None:
        """Take the next event: open or close a span, annotate those that are open, or record a call."""
        match event:
            case ScopeOpenedEvent():
                self._adopt(event)
            case ScopeClosedEvent():
                self._close(event)
            case MetadataAugmentationEvent():
                for handle in self._augmented(event.scope):
                    self.annotate(handle, event.entries)
            case _ if (caller := self._caller(event.scope)) is not None:
                self.record(caller, event)
            case _:
                self.record_late(event)

    def handle_of(self, opened: ScopeOpenedEvent) -> H:
        """Return the span that holds a scope's work, starting it ahead of the queue if need be."""
        if opened.scope not in self._open:
            held = self._open[opened.scope] = _Open(list(self._start_units(opened)))
            if held.unit.role not in _SHARED_PARENTS:
                self._callers[opened.scope] = held.handle
        return self._open[opened.scope].handle

    def abandon(self) -> None:
        """End whatever is still open, as after a drain that timed out."""
        while self._open:
            self._end(_cancellation(next(iter(self._open.values())).unit.opened))

    def _adopt(self, opened: ScopeOpenedEvent) -> None:
        self.handle_of(opened)
        if parent := self._parent(opened.scope):
            parent.children[opened.scope] = None

    def _start_units(self, opened: ScopeOpenedEvent) -> Iterator[tuple[Unit, H]]:
        scope = opened.scope
        unit = Unit(opened, scope.kind, scope.name, self._detaches(opened))
        above = next(self._lineage(scope.parent), None)
        if above is None and scope.kind != "invocation":  # the observer is attached to a subgraph alone
            yield from self._start_trace(replace(unit, detaches=False), dispatcher=None)
        elif above and above.unit.detaches:
            yield from self._start_trace(unit, above.handle)
        else:
            handle = self.start(unit, above.handle if above else None)
            yield unit, handle
            if unit.detaches and scope.kind == "subgraph":
                yield from self._start_trace(Unit(opened, "subgraph", opened.subgraph_identity or scope.name), handle)

    def _start_trace(self, unit: Unit, dispatcher: H | None) -> Iterator[tuple[Unit, H]]:
        root = Unit(unit.opened, "detached_root", unit.name)
        handle = self.start(root, None)
        if dispatcher is not None:
            self.link(dispatcher, handle)
        yield root, handle
        yield unit, self.start(unit, handle)

    def _detaches(self, opened: ScopeOpenedEvent) -> bool:
        if opened.scope.kind == "subgraph":
            return not self._detached_subgraphs.isdisjoint((opened.scope.name, opened.subgraph_identity))
        return opened.scope.kind == "fan_out" and opened.scope.name in self._detached_fan_outs

    def _close(self, closed: ScopeClosedEvent) -> None:
        if closed.scope.kind == "branch" and (parent := self._parent(closed.scope)):
            parent.children[closed.scope] = closed  # §6: branches end with their node, in the order declared
        elif closed.scope in self._open:
            self._end(closed)

    def _end(self, closed: ScopeClosedEvent) -> None:
        closing = self._open.pop(closed.scope)
        if not self.takes_late_calls():
            self._callers.pop(closed.scope, None)
        for child, held in closing.children.items():
            self._end(replace(held or _cancellation(self._open[child].unit.opened), time_ns=closed.time_ns))
        for unit, handle in reversed(closing.units):
            self.end(handle, unit, closed)
        if parent := self._parent(closed.scope):
            parent.children.pop(closed.scope, None)

    def _parent(self, scope: Scope) -> _Open[H] | None:
        return self._open.get(scope.parent) if scope.parent else None

    def _lineage(self, scope: Scope | None) -> Iterator[_Open[H]]:
        while scope is not None:
            if scope in self._open:
                yield self._open[scope]
            scope = scope.parent

    def _caller(self, scope: Scope | None) -> H | None:
        """Find the span around a call: its node or, for middleware, the nearest wrapper that is not shared (§5.5).

        The engine opens a scope before any of its work, so the answer never depends on how far delivery has come.
        """
        while scope is not None and scope not in self._callers:
            scope = scope.parent
        return None if scope is None else self._callers[scope]

    def _augmented(self, scope: Scope | None) -> Iterator[H]:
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


def error_category(closed: ScopeClosedEvent) -> str | None:
    """Name the engine's own category (§4.2): whatever a node or a branch raised is a `node_exception`."""
    if closed.outcome != "errored" or closed.error is None:
        return None
    category = category_of(closed.error)
    at_boundary = closed.scope.kind == "invocation" and not getattr(closed.error, "carrier", False)
    return category if category and (at_boundary or category in _ENGINE_CATEGORIES) else "node_exception"


def started_ns(event: Event) -> int:
    """When the call that an event reports began. The event itself is stamped at its end."""
    return event.time_ns - round((getattr(event, "latency_ms", None) or 0) * 1e6)


def _cancellation(opened: ScopeOpenedEvent) -> ScopeClosedEvent:
    return ScopeClosedEvent(
        invocation_id=opened.invocation_id,
        node_name=opened.node_name,
        namespace=opened.namespace,
        scope=opened.scope,
        outcome="cancelled",
    )


def _names(argument: str, names: Collection[str]) -> frozenset[str]:
    if isinstance(names, str):
        raise TypeError(f"{argument} takes a collection of names, not the string {names!r}")
    return frozenset(names)
