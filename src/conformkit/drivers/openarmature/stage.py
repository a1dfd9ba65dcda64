"""The stage on which one Scenario is played: its inputs, its parts, and the records that become the Observation."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, ClassVar, NoReturn, TypeVar, cast

import msgspec

from conformkit.drivers.openarmature.binding import Binding
from conformkit.drivers.openarmature.plain import describe_error, to_plain
from conformkit.runner.driver import DriverError, Json
from conformkit.runner.results import Category
from conformkit.suites.openarmature.scenario import RESUME, Scenario, is_reference, resolve_reference

if TYPE_CHECKING:
    from typing_extensions import TypeForm

    from conformkit.armature.graph import CompiledGraph, GraphBuilder
    from conformkit.drivers.openarmature.sites import GraphSite, NodeSite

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

    def __init__(self, scenario: Scenario, api: Binding) -> None:
        self.scenario = scenario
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
