"""Describing a graph, and compiling the description."""

import math
import warnings
from collections.abc import Awaitable, Callable, Collection, Iterable, Mapping
from dataclasses import replace
from typing import Any, Generic, Literal, Self
from zlib import crc32

from pydantic import BaseModel

from conformkit.armature import checkpoint, sessions
from conformkit.armature._migrations import Migrate, Migration, Migrations
from conformkit.armature.events import ErrorPolicy
from conformkit.armature.graph.blueprint import Blueprint, Edge, End, FunctionNode, Node, check_ends, check_topology
from conformkit.armature.graph.branches import BranchSpec, ParallelBranchesNode
from conformkit.armature.graph.compiled import CompiledGraph
from conformkit.armature.graph.errors import CompileError, CompileWarning
from conformkit.armature.graph.fan_out import FanOutNode
from conformkit.armature.graph.functions import as_async
from conformkit.armature.graph.invocation import check_step_limit
from conformkit.armature.graph.persistence import SessionSettings, Stores
from conformkit.armature.graph.state import S, Schema
from conformkit.armature.graph.subgraph import Projection, SubgraphNode, choose_projection
from conformkit.armature.graph.turn_taking import Turns
from conformkit.armature.lifecycle.records import ledger_of
from conformkit.armature.pipeline import Middleware, Update
from conformkit.armature.suspension import InMemorySuspensionStore, SuspensionStore

_STATE_MIGRATIONS = Migrations(
    checkpoint.CheckpointStateMigrationMissing,
    checkpoint.CheckpointStateMigrationChainAmbiguous,
    checkpoint.CheckpointStateMigrationFailed,
)
_SESSION_MIGRATIONS = Migrations(
    sessions.SessionStateMigrationMissing,
    sessions.SessionStateMigrationChainAmbiguous,
    sessions.SessionStateMigrationFailed,
)


class GraphBuilder(Generic[S]):
    """Collects a graph's parts. Each method returns the builder.

    `name` identifies a subgraph in traces, and an outermost graph's invocations among those of others in its stores.
    Adding a node under a name that is taken raises `ValueError`. Most other mistakes are found by `compile`.
    """

    def __init__(self, state_cls: type[S], *, name: str | None = None) -> None:
        if not (isinstance(state_cls, type) and issubclass(state_cls, BaseModel)):
            raise TypeError(f"GraphBuilder takes the class of the state, a subclass of State, not {state_cls!r}")
        self._state_cls = state_cls
        self._name = name
        self._entry: str | None = None
        self._nodes: dict[str, Node] = {}
        self._edges: list[tuple[str, Edge]] = []
        self._targets: dict[str, tuple[str | End, ...]] = {}
        self._max_steps: int | None = None
        self._lease_seconds = 30.0
        self._middleware: list[Middleware] = []
        self._checkpointer: checkpoint.Checkpointer | None = None
        self._suspensions: SuspensionStore | None = None
        self._sessions: SessionSettings | None = None
        self._state_migrations = _STATE_MIGRATIONS
        self._session_migrations = _SESSION_MIGRATIONS

    def add_node(
        self, name: str, function: Callable[[S], Awaitable[Update] | Update], *, middleware: Iterable[Middleware] = ()
    ) -> Self:
        """Add a function of the state, which returns the fields to update. One that is not async runs in a thread."""
        if not callable(function):
            raise TypeError(f"node {name!r} needs a function of the state, not {function!r}")
        return self._add(FunctionNode(name=name, middleware=tuple(middleware), function=as_async(function)))

    def add_subgraph_node(
        self,
        name: str,
        subgraph: CompiledGraph[Any],
        *,
        inputs: Mapping[str, str] | None = None,
        outputs: Mapping[str, str] | None = None,
        projects_in: Collection[str] | None = None,
        projects_out: Collection[str] | None = None,
        middleware: Iterable[Middleware] = (),
    ) -> Self:
        """Add a graph as a node. By default it starts from its own defaults, and returns the fields that both share.

        `inputs` maps its fields to the parent's, and `outputs` the parent's to its own. Or else `projects_in` and
        `projects_out` list all that crosses, by the same name.
        """
        graph = subgraph._blueprint
        shared = [field for field in graph.schema.fields if field in self._state_cls.model_fields]
        projection = choose_projection(name, shared, (inputs, outputs), (projects_in, projects_out))
        return self._add(SubgraphNode(name=name, middleware=tuple(middleware), graph=graph, projection=projection))

    def add_fan_out_node(
        self,
        name: str,
        *,
        subgraph: CompiledGraph[Any],
        collect_field: str,
        target_field: str,
        items_field: str | None = None,
        item_field: str | None = None,
        count: int | Callable[[S], int] | None = None,
        concurrency: int | Callable[[S], int | None] | None = 10,
        error_policy: ErrorPolicy = "fail_fast",
        on_empty: Literal["raise", "noop"] = "raise",
        count_field: str | None = None,
        errors_field: str | None = None,
        inputs: Mapping[str, str] | None = None,
        extra_outputs: Mapping[str, str] | None = None,
        instance_middleware: Iterable[Middleware] = (),
        middleware: Iterable[Middleware] = (),
    ) -> Self:
        """Run a graph once for each item of `items_field`, given as its `item_field`, or else `count` times.

        Each instance's `collect_field` goes into a list, in order, which updates `target_field`.
        At most `concurrency` run at once. `inputs` maps the instances' fields to the parent's, and `extra_outputs` the
        parent's to theirs. `count_field` gets their number, and `on_empty` says whether none is an error.
        The first failure cancels the rest, unless `error_policy` is `"collect"`: `errors_field` then lists them.
        `instance_middleware` wraps each instance, and `middleware` the whole.
        """
        node = FanOutNode(
            name=name,
            middleware=tuple(middleware),
            graph=subgraph._blueprint,
            collect_field=collect_field,
            target_field=target_field,
            items_field=items_field,
            item_field=item_field,
            count=count,
            concurrency=concurrency,
            error_policy=error_policy,
            on_empty=on_empty,
            count_field=count_field,
            errors_field=errors_field,
            projection=Projection(dict(inputs or {}), dict(extra_outputs or {})),
            instance_middleware=tuple(instance_middleware),
        )
        return self._add(node)

    def add_parallel_branches_node(
        self,
        name: str,
        *,
        branches: Mapping[str, BranchSpec],
        error_policy: ErrorPolicy = "fail_fast",
        errors_field: str | None = None,
        middleware: Iterable[Middleware] = (),
    ) -> Self:
        """Run different branches at once, and merge what they return in the order given here.

        The first failure cancels the rest, unless `error_policy` is `"collect"`: `errors_field` then lists them.
        """
        node = ParallelBranchesNode(
            name=name,
            middleware=tuple(middleware),
            branches=dict(branches),
            error_policy=error_policy,
            errors_field=errors_field,
        )
        return self._add(node)

    def add_edge(self, source: str, target: str | End) -> Self:
        """After `source`, go to `target`."""
        self._edges.append((source, target))
        return self

    def add_conditional_edge(
        self, source: str, route: Callable[[S], str | End], *, targets: Iterable[str | End] | None = None
    ) -> Self:
        """After `source`, go where a plain function of the updated state says.

        `targets` lists all that it may say. They are checked, and a picture of the graph shows only them.
        """
        if targets is not None:
            self._targets[source] = tuple(targets)
        self._edges.append((source, route))
        return self

    def set_entry(self, name: str) -> Self:
        """Name the node that runs first."""
        self._entry = name
        return self

    def add_middleware(self, middleware: Middleware) -> Self:
        """Wrap each of this graph's nodes, outside the node's own middleware. It does not reach into subgraphs."""
        self._middleware.append(middleware)
        return self

    def with_step_limit(self, max_steps: int) -> Self:
        """End a run with `StepLimitExceeded` rather than run more nodes than this, those of subgraphs included.

        Raises `ValueError` unless `max_steps` is a whole number of 1 or more.
        """
        check_step_limit(max_steps)
        self._max_steps = max_steps
        return self

    def with_lease(self, seconds: float) -> Self:
        """Take a worker for dead when its event loop has not turned for this long. The default is 30 seconds.

        Raises `ValueError` unless `seconds` is finite and above 0.
        """
        if not 0 < seconds < math.inf:
            raise ValueError(f"a lease lasts for a number of seconds above 0, not {seconds!r}")
        self._lease_seconds = seconds
        return self

    def with_checkpointer(self, checkpointer: checkpoint.Checkpointer) -> Self:
        """Save the progress after each node."""
        self._checkpointer = checkpointer
        return self

    def with_suspension_store(self, store: SuspensionStore) -> Self:
        """Keep suspended invocations here. By default they go to the checkpointer's store, or else to memory."""
        self._suspensions = store
        return self

    def with_session_store(
        self,
        store: sessions.SessionStore,
        *,
        session_state: type[BaseModel] | None = None,
        mapping: Mapping[str, str] | None = None,
        auto_save: bool = True,
        optimistic: bool = False,
        take_turns: bool = False,
    ) -> Self:
        """Load and save the session of each invocation that has a `session_id`.

        With `session_state`, only its fields are kept, and `mapping` names the state's field for any that differ.
        With `optimistic`, a save that would overwrite another invocation's raises `SessionWriteConflict`.
        With `take_turns`, an invocation waits until no other has its session, in any process. That raises
        `TypeError` if the store has no ledger. Without `auto_save`, only `save_session` saves.
        """
        if take_turns and ledger_of(store) is None:
            raise TypeError(f"take_turns needs a session store that has a ledger, and {type(store).__name__} has none")
        cls = session_state or self._state_cls
        Schema(cls).require(mapping or (), "the session's mapping")
        fields = {name: name for name in cls.model_fields} | dict(mapping or {})
        self._sessions = SessionSettings(store, cls, fields, auto_save, optimistic, take_turns)
        return self

    def with_state_migration(self, from_version: str, to_version: str, migrate: Migrate) -> Self:
        """Bring the state of a checkpoint or a suspension, as JSON data, from one `schema_version` to another."""
        self._state_migrations = self._state_migrations.adding(Migration(from_version, to_version, migrate))
        return self

    def with_session_migration(self, from_version: str, to_version: str, migrate: Migrate) -> Self:
        """Bring a session's state, as JSON data, from one `schema_version` to another."""
        self._session_migrations = self._session_migrations.adding(Migration(from_version, to_version, migrate))
        return self

    def compile(self) -> CompiledGraph[S]:
        """Check the graph, and raise `CompileError` or issue `CompileWarning` for what is wrong with it."""
        schema = Schema(self._state_cls)
        if self._entry is None:
            raise CompileError("no_declared_entry", "the graph has no entry; call set_entry with its first node")
        check_topology(self._entry, self._nodes, self._edges)
        for source, targets in self._targets.items():
            check_ends(source, targets, self._nodes)
        for node in self._nodes.values():
            _warn_of_round_trips(node, schema)
        if self._sessions is not None:
            schema.require(self._sessions.fields.values(), "the session's state")
        nodes = {name: self._with_graph_middleware(node) for name, node in self._nodes.items()}
        blueprint = Blueprint(self._name, schema, self._entry, nodes, dict(self._edges), dict(self._targets))
        return CompiledGraph(blueprint, self._stores(), self._max_steps)

    def _add(self, node: Node) -> Self:
        if node.name in self._nodes:
            raise ValueError(f"the graph already has a node named {node.name!r}")
        self._nodes[node.name] = node
        return self

    def _with_graph_middleware(self, node: Node) -> Node:
        return replace(node, middleware=(*self._middleware, *node.middleware)) if self._middleware else node

    def _stores(self) -> Stores:
        checkpointer, seconds = self._checkpointer, self._lease_seconds
        suspensions = getattr(checkpointer, "suspensions", None) if self._suspensions is None else self._suspensions
        return Stores(
            checkpointer=checkpointer,
            suspensions=InMemorySuspensionStore() if suspensions is None else suspensions,
            sessions=self._sessions,
            state_migrations=self._state_migrations,
            session_migrations=self._session_migrations,
            tracks_positions=checkpointer is not None or suspensions is not None,
            forgets_pauses=checkpointer is not None and suspensions is None,
            ledger=ledger_of(suspensions if checkpointer is None else checkpointer),
            lease_seconds=seconds,
            # Without a name, a change to the nodes makes it another graph: better than to recover a stranger's runs.
            graph_key=self._name or f"{self._state_cls.__name__}:{crc32(repr(sorted(self._nodes)).encode()):08x}",
            turns=Turns(ledger_of(self._sessions and self._sessions.store), seconds),
        )


def _warn_of_round_trips(node: Node, schema: Schema[Any]) -> None:
    """Check a node, and warn of each field that it would merge into itself to some effect (graph-engine §2)."""
    for field in dict.fromkeys(node.check(schema)):
        if not (reducer := schema.reducers[field]).idempotent:
            message = f"node {node.name!r} projects {field!r} in and back out, so {reducer.name} merges it twice"
            warnings.warn(CompileWarning("projection_reducer_round_trip", message), stacklevel=3)
