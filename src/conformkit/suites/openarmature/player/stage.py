"""The stage on which one Plan is played: its parts, its records, and the places where its operations run."""

from collections.abc import Awaitable, Callable, Iterable
from contextlib import AsyncExitStack, ExitStack
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar, cast

import msgspec
from msgspec import Struct, field

from conformkit.runner.driver import DriverError, Json
from conformkit.runner.results import Category
from conformkit.suites.openarmature.plan import Plan
from conformkit.suites.openarmature.plan.graphs import Graph, Node
from conformkit.suites.openarmature.plan.operations import Operation
from conformkit.suites.openarmature.plan.steps import Earlier, Step
from conformkit.suites.openarmature.player.binding import Binding
from conformkit.suites.openarmature.player.plain import describe_error, to_plain

if TYPE_CHECKING:
    from conformkit.armature.graph import GraphBuilder

MAX_RECORDED_BYTES = 16 * 2**20
MAX_SAVED_BYTES = 128 * 2**20
"""Checkpoints have a limit of their own, since each of a fan-out's saves lists all of its instances."""

_P = TypeVar("_P", bound="Part")


class Part:
    """One concern of the player, with its mocks. It lives for one Plan, and each hook is optional."""

    def __init__(self, stage: "Stage") -> None:
        self.stage = stage
        self.api = stage.api
        self.plan = stage.plan

    @staticmethod
    def is_wanted(plan: Plan) -> bool:
        """Whether it takes part in this Plan."""
        return True

    async def start(self) -> None:
        """Before anything is built. What must be undone at the end goes on `stage.cleanup`."""

    def configure(self, builder: "GraphBuilder[Any]", site: "Site") -> None:
        """Before a graph or subgraph gets its nodes."""

    def around(self, node: Node) -> Iterable[Any]:
        """Middleware for a node, outside its own."""
        return ()

    def attach(self, graph: Any, site: "Site") -> None:
        """After a graph or subgraph is compiled."""

    async def before_step(self, step: Step) -> None:
        """`stage.record` is now the step's."""

    async def before_invocation(self, options: dict[str, Any]) -> None:
        """Change the keyword arguments of an invocation. `options["observers"]` is a list."""

    async def after_step(self) -> None:
        """The step has ended, and its events are delivered."""


class Stage:
    """`record` is where the channels of the current step go, and `graph` is the compiled graph that it invokes."""

    def __init__(self, plan: Plan, api: Binding, repertoire: "Repertoire") -> None:
        self.plan = plan
        self.api = api
        self.repertoire = repertoire
        self.setup_record: dict[str, Json] = {"parameters": dict(api.parameters)}
        self.records: list[dict[str, Json]] = []
        self.record = self.setup_record
        self.graph: Any = None
        self.cleanup = AsyncExitStack()
        self.refusal: DriverError | None = None
        self._recorded_bytes = self._saved_bytes = 0
        self._parts = {kind: kind(self) for kind in repertoire.parts if kind.is_wanted(plan)}
        self.parts = list(self._parts.values())

    @property
    def index(self) -> int:
        """The current step's, or -1 before the first."""
        return len(self.records) - 1

    def part(self, kind: type[_P]) -> _P:
        return cast(_P, self._parts[kind])

    def plain(self, value: Any) -> Json:
        """The value as JSON data, counted against the limit on what one Plan may record."""
        return self.counted(to_plain(value, self.api))

    def counted(self, data: Json) -> Json:
        self._recorded_bytes += len(msgspec.json.encode(data))
        if self._recorded_bytes > MAX_RECORDED_BYTES:
            limit = f"{MAX_RECORDED_BYTES // 2**20} MB"
            self.refuse(f"The case recorded more than {limit}. Does its graph ever end?", Category.DRIVER_TIMEOUT)
        return data

    def note(self, channel: str, item: Any) -> None:
        """Add an item to a list channel of the current step."""
        self.record.setdefault(channel, []).append(self.plain(item))

    def note_save(self, record: Any) -> None:
        """Add a checkpoint to the current step's `checkpoint_saves`."""
        data = to_plain(record, self.api)
        self._saved_bytes += len(msgspec.json.encode(data))
        if self._saved_bytes > MAX_SAVED_BYTES:
            limit = f"{MAX_SAVED_BYTES // 2**20} MB"
            self.refuse(f"The case saved more than {limit} of checkpoints. Make it smaller.", Category.DRIVER_TIMEOUT)
        self.record.setdefault("checkpoint_saves", []).append(data)

    def note_error(self, error: BaseException) -> None:
        self.record |= {"outcome": "errored", "error": describe_error(error, self.api)}

    def invocation_id(self, given: str | Earlier) -> str | None:
        """The id that is given, or that of the earlier invocation if there was such a one."""
        return given if isinstance(given, str) else given.invocation_id(self.records)

    def refuse(self, message: str, category: Category = Category.SCHEMA_INVALID) -> NoReturn:
        """End the case as an `error`, for a fault that shows only in the values of a run.

        The refusal is also kept, because inside a node the engine would take it for the node's own failure.
        """
        self.refusal = self.refusal or DriverError(category, message)
        raise self.refusal


class Site(Struct, frozen=True):
    """A graph, with the `path` of the nodes that lead into it, and in it the node or branch of this `name`."""

    stage: Stage
    graph: Graph
    path: tuple[str, ...] = ()
    name: str = ""

    @property
    def outermost(self) -> bool:
        return not self.path

    def at(self, name: str) -> "Site":
        return Site(self.stage, self.graph, self.path, name)


class Call(Struct):
    """One run of a node's body or of a script, which has `rest` of the chain to call.

    An operation can leave contexts in `exits`, which last until the run ends.
    """

    site: Site
    state: Any
    rest: Any = None
    update: dict[str, Any] = {}
    exits: ExitStack = field(default_factory=ExitStack)

    @property
    def stage(self) -> Stage:
        return self.site.stage

    async def run(self, operations: Iterable[Operation]) -> None:
        for operation in operations:
            await self.stage.repertoire.operations[type(operation)](operation, self)

    def write(self, name: str | None, value: Any) -> None:
        """Add a field to the one update that the run returns, as if each write were merged in turn (§8.3)."""
        if name is not None:
            self.update[name] = self._combined(name, self.update[name], value) if name in self.update else value

    def _combined(self, name: str, earlier: Any, later: Any) -> Any:
        declared = self.site.graph.state.fields.get(name)
        if declared is None or declared.combines == "replace":
            return later
        kind = dict if declared.combines == "merge" else list
        if unfit := [update for update in (earlier, later) if type(update) is not kind]:
            return unfit[0]  # For the reducer to refuse.
        return earlier | later if kind is dict else earlier + later


class Repertoire(Struct, frozen=True, kw_only=True):
    """What a player can play, by the Plan's types. Each area has one, and the player has their sum.

    A function in `middleware` gives what stands in the chain for one, and one in `nodes` adds a node to a builder
    inside the middleware given.
    """

    parts: tuple[type[Part], ...] = ()
    operations: dict[type, Callable[[Any, Call], Awaitable[None]]] = {}
    middleware: dict[type, Callable[[Any, Site], list[Any]]] = {}
    nodes: dict[type, Callable[[Any, Site, Any, list[Any]], None]] = {}
    steps: dict[type, Callable[[Any, Stage], Awaitable[None]]] = {}

    def __add__(self, other: "Repertoire") -> "Repertoire":
        return Repertoire(
            parts=self.parts + other.parts,
            operations=self.operations | other.operations,
            middleware=self.middleware | other.middleware,
            nodes=self.nodes | other.nodes,
            steps=self.steps | other.steps,
        )
