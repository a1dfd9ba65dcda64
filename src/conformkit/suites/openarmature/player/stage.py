"""The stage on which one Scenario is played: its inputs, its parts, its records, and the sites of its directives."""

from collections.abc import Awaitable, Callable, Iterable, Mapping
from contextlib import ExitStack
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NoReturn, TypeAlias, TypeVar, cast, get_type_hints

import msgspec
from msgspec import Struct, field

from conformkit.runner.driver import DriverError, Json
from conformkit.runner.results import Category
from conformkit.suites.openarmature.areas.graphs.directives import StateSchema
from conformkit.suites.openarmature.fixture.problems import did_you_mean
from conformkit.suites.openarmature.player.binding import Binding
from conformkit.suites.openarmature.player.plain import describe_error, to_plain
from conformkit.suites.openarmature.scenario import RESUME, Scenario, is_reference, resolve_reference

if TYPE_CHECKING:
    from typing_extensions import TypeForm

    from conformkit.armature.graph import CompiledGraph, GraphBuilder

MAX_RECORDED_BYTES = 16 * 1024 * 1024

_T = TypeVar("_T")
_P = TypeVar("_P", bound="Part")


class Args:
    """Directives under their fixture names, converted to their declared types as they are read."""

    def __init__(self, values: Mapping[str, Json]) -> None:
        self.values = values

    def __contains__(self, name: str) -> bool:
        return name in self.values

    def get(self, name: str, type: "TypeForm[_T]") -> _T | None:
        return self.require(name, type) if name in self.values else None

    def require(self, name: str, type: "TypeForm[_T]") -> _T:
        if name not in self.values:
            raise DriverError(Category.SCHEMA_INVALID, f"The case needs `{name}` here.")
        return cast(_T, msgspec.convert(self.values[name], type))


class Part:
    """One concern of the player, with its mocks. It lives for one Scenario, and each hook is optional.

    A part is on stage when the Scenario has a directive that it `reads`, when it belongs to one of `capabilities`, or
    when someone asks for it. A directive that no part reads makes the case unsupported, so none is ignored.
    """

    reads: ClassVar[tuple[str, ...]] = ()
    capabilities: ClassVar[tuple[str, ...]] = ()

    def __init__(self, stage: "Stage") -> None:
        self.stage = stage
        self.api = stage.api

    async def start(self) -> None:
        """Before anything is built."""

    def configure(self, builder: "GraphBuilder[Any]", site: "GraphSite") -> None:
        """Before a graph or subgraph gets its nodes."""

    def around(self, site: "NodeSite") -> Iterable[Any]:
        """Middleware for a node, outside that which the node's own directives give."""
        return ()

    def attach(self, graph: "CompiledGraph[Any]", site: "GraphSite") -> None:
        """After a graph or subgraph is compiled."""

    async def before_step(self) -> None:
        """`stage.args` and `stage.record` are now the step's."""

    def state_class(self, declared: Any) -> Any:
        """The class of an invocation's initial state."""
        return declared

    def invoke_options(self, options: dict[str, Any]) -> None:
        """Change the keyword arguments of an invocation. `options["observers"]` is a list."""

    async def after_step(self) -> None:
        """The step has ended, and its events are delivered."""

    async def close(self) -> None:
        """Always called, last."""


class Stage:
    """`args` are the current step's directives over the case's; `record` is where its channels go."""

    def __init__(self, scenario: Scenario, api: Binding, repertoire: "Repertoire") -> None:
        self.scenario = scenario
        self.repertoire = repertoire
        self.api = api
        self.setup = Args(scenario.setup)
        self.args = self.setup
        self.setup_record: dict[str, Json] = {"parameters": dict(api.parameters)}
        self.records: list[dict[str, Json]] = []
        self.record = self.setup_record
        self.parts: dict[type[Part], Part] = {}
        self.graph: CompiledGraph[Any] | None = None
        self.refusal: DriverError | None = None
        self._recorded_bytes = 0

    @property
    def index(self) -> int:
        """The current step's, or -1 before the first."""
        return len(self.records) - 1

    @property
    def resuming(self) -> bool:
        """Whether the current step goes on with an earlier invocation."""
        return self.scenario.steps[self.index].kind == RESUME or "resume_invocation" in self.args

    def part(self, kind: type[_P]) -> _P:
        if kind not in self.parts:
            self.parts[kind] = kind(self)
        return cast(_P, self.parts[kind])

    def begin_step(self, args: Mapping[str, Json]) -> None:
        self.args = Args({**self.scenario.setup, **args})
        self.record = {}
        self.records.append(self.record)

    def plain(self, value: Any) -> Json:
        """The value as JSON data, counted against the limit on what one Scenario may record."""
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

    def note_error(self, error: BaseException) -> None:
        self.record |= {"outcome": "errored", "error": describe_error(error, self.api)}

    def invocation_id(self, text: str) -> str | None:
        """The id that the text is, or that it is a placeholder for (§5.7), if there was such an invocation."""
        if is_reference(text):
            return resolve_reference(text, self.records[:-1])
        if text.startswith("<") and text.endswith(">"):
            self.refuse(f"`{text}` is no placeholder. Write one such as `<from previous suspended outcome>`.")
        return text

    def refuse(self, message: str, category: Category = Category.SCHEMA_INVALID) -> NoReturn:
        """End the case as an `error`.

        The refusal is also kept, because inside a node the engine would take it for the node's own failure.
        """
        self.refusal = self.refusal or DriverError(category, message)
        raise self.refusal


class GraphSite(Struct, frozen=True):
    """`path` names the nodes that lead into this graph, and `used_by` the directives of the last one."""

    stage: Stage
    args: Args
    schema: StateSchema
    state_class: Any
    name: str | None = None
    parent: "GraphSite | None" = None
    path: tuple[str, ...] = ()
    used_by: Args = field(default_factory=lambda: Args({}))

    @property
    def outermost(self) -> bool:
        return self.parent is None

    @property
    def plays(self) -> "Repertoire":
        return self.stage.repertoire


class NodeSite(Struct, frozen=True):
    """A node, or the fan-out or branch of one. `args` are its directives."""

    graph: GraphSite
    name: str
    args: Args

    @property
    def stage(self) -> Stage:
        return self.graph.stage

    @property
    def plays(self) -> "Repertoire":
        return self.stage.repertoire

    def read(self, state: Any, name: str) -> Any:
        """A field of the state. The fixture is at fault if there is none, and the engine must not be blamed."""
        fields = type(state).model_fields
        if name not in fields:
            self.stage.refuse(f"`{self.name}` reads `{name}`, which its state lacks.{did_you_mean(name, fields)}")
        return getattr(state, name)


class NodeCall(Struct):
    """One run of a node's body.

    A directive can leave contexts in `exits` that last until the body ends.
    """

    site: NodeSite
    state: Any
    update: dict[str, Any] = {}
    exits: ExitStack = field(default_factory=ExitStack)

    def read(self, name: str) -> Any:
        return self.site.read(self.state, name)

    def write(self, update: dict[str, Any]) -> None:
        """Add to the one partial update that the node returns, as if each part were merged in turn (§8.3)."""
        for name, value in update.items():
            self.update[name] = self._combined(name, self.update[name], value) if name in self.update else value

    def _combined(self, name: str, earlier: Any, later: Any) -> Any:
        declared = self.site.graph.schema.fields.get(name)
        if declared is None or declared.reducer in (None, "last_write_wins"):
            return later
        # Every other reducer folds its update item by item, so two updates merge as their concatenation does.
        kind = dict if declared.reducer == "merge" else list
        if unfit := [update for update in (earlier, later) if type(update) is not kind]:
            return unfit[0]  # For the reducer to refuse.
        return earlier | later if kind is dict else earlier + later


Action: TypeAlias = Callable[[NodeCall], Awaitable[None]]
AddNode: TypeAlias = Callable[[Any, list[Any]], object]
"""Adds a node to a builder, inside the middleware given."""


class Handler(Struct, Generic[_T], frozen=True):
    """Plays one directive. `reads` are the sibling directives that it takes care of.

    The function's first parameter receives the directive's value, converted to the type that it is annotated with.
    """

    function: Callable[[Any, NodeSite], _T]
    reads: tuple[str, ...] = ()

    def __call__(self, value: Json, site: NodeSite) -> _T:
        return self.function(msgspec.convert(value, _value_type(self.function)), site)


@cache
def _value_type(function: Callable[..., object]) -> Any:
    return next(iter(get_type_hints(function, include_extras=True).values()))


class StepHandler(Struct, frozen=True):
    """Takes one kind of step. The function finds its directives in `stage.args`, and writes to `stage.record`."""

    function: Callable[[Stage], Awaitable[None]]
    reads: tuple[str, ...] = ()


class Repertoire(Struct, frozen=True, kw_only=True):
    """What a player can play. Each area has one, and the player is given their sum.

    `actions` are what a node's body does: the handler runs once, when the graph is built, and what it returns runs at
    each attempt. `wrappers` give middleware for a node, a fan-out's instances or a branch, outermost first.
    `composites` are the nodes that are no function.
    """

    parts: tuple[type[Part], ...] = ()
    steps: dict[str, StepHandler] = {}
    actions: dict[str, Handler[Action]] = {}
    wrappers: dict[str, Handler[Iterable[Any]]] = {}
    composites: dict[str, Handler[AddNode]] = {}

    def __add__(self, other: "Repertoire") -> "Repertoire":
        return Repertoire(
            parts=self.parts + other.parts,
            steps=_joined(self.steps, other.steps),
            actions=_joined(self.actions, other.actions),
            wrappers=_joined(self.wrappers, other.wrappers),
            composites=_joined(self.composites, other.composites),
        )


def _joined(first: dict[str, _T], second: dict[str, _T]) -> dict[str, _T]:
    if twice := first.keys() & second.keys():
        raise ValueError(f"{sorted(twice)} can be played already")
    return first | second
