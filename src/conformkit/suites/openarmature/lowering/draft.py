"""The Plan while it is being written, the sites at which directives stand, and the rules that lower them."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Any, Generic, NoReturn, TypeVar, cast, get_type_hints

import msgspec
from msgspec import Struct

from conformkit.runner.driver import DriverError, Json
from conformkit.runner.results import Category
from conformkit.suites.openarmature.areas.graphs.directives import StateSchema
from conformkit.suites.openarmature.fixture.problems import did_you_mean
from conformkit.suites.openarmature.plan import Plan
from conformkit.suites.openarmature.plan.graphs import Graph, Middleware, Node
from conformkit.suites.openarmature.plan.operations import Operation
from conformkit.suites.openarmature.plan.steps import Earlier, Invoke, Step
from conformkit.suites.openarmature.plan.values import Field
from conformkit.suites.openarmature.scenario import Scenario, candidates_of, is_reference

if TYPE_CHECKING:
    from typing_extensions import TypeForm

_T = TypeVar("_T")


def refuse(message: str) -> NoReturn:
    """End the case as an `error`: its directives have the right shapes, and make no sense together."""
    raise DriverError(Category.SCHEMA_INVALID, message)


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
            refuse(f"The case needs `{name}` here.")
        return cast(_T, msgspec.convert(self.values[name], type))

    def among(self, *names: str) -> dict[str, Json]:
        """Those of the names that are written, with their values."""
        return {name: self.values[name] for name in names if name in self.values}


class Draft:
    """A Scenario, and as much of its Plan as the rules have written.

    `prompt_is_active` says whether a directive that runs before the one at hand has rendered a prompt.
    """

    def __init__(self, scenario: Scenario, rules: "Rules") -> None:
        self.scenario = scenario
        self.rules = rules
        self.setup = Args(scenario.setup)
        self.plan = Plan(scenario.spec_version)
        self.channels: set[str] = set()
        self.prompt_is_active = False
        self._shared: dict[object, Any] = {}

    def record(self, *channels: str) -> None:
        """Have the driver record these. That must follow from the inputs alone."""
        self.channels.update(channels)

    def shared(self, make: "Callable[[Draft], _T]") -> _T:
        """What several directives of this case have in common, such as a mock. It is made on first use."""
        if make not in self._shared:
            self._shared[make] = make(self)
        return cast(_T, self._shared[make])


@dataclass(eq=False)
class GraphSite:
    """A graph as it is written. `user` is the node, fan-out or branch that runs it as a subgraph.

    `item_wanted` is set by a directive deep inside the node at hand that needs the item of this fan-out instance.
    """

    draft: Draft
    args: Args
    schema: StateSchema
    name: str | None = None
    user: "NodeSite | None" = None
    item_wanted: bool = field(default=False, init=False)

    def outward(self) -> "list[GraphSite]":
        """This graph and those around it, the outermost last."""
        return [self, *(self.user.graph.outward() if self.user else ())]

    @property
    def used_with(self) -> Args:
        return self.user.args if self.user else Args({})


class NodeSite(Struct, frozen=True):
    """A node, or the fan-out or branch of one.

    `args` are its directives, which see the state of `graph` or else `sees`.
    """

    graph: GraphSite
    name: str
    args: Args
    sees: StateSchema | None = None

    @property
    def draft(self) -> Draft:
        return self.graph.draft

    @property
    def rules(self) -> "Rules":
        return self.draft.rules

    def field(self, name: str) -> Field:
        """A read of the state. The fixture is at fault if there is no such field, and the engine must not be blamed."""
        fields = (self.sees or self.graph.schema).fields
        if name not in fields and self.draft.scenario.steps:
            refuse(f"`{self.name}` reads `{name}`, which its state lacks.{did_you_mean(name, fields)}")
        return Field(name)


class StepSite:
    """A step. `own` are its directives, and `args` are those over the case's."""

    def __init__(self, draft: Draft, index: int) -> None:
        self.draft = draft
        self.index = index
        self.written = draft.scenario.steps[index]
        self.own = Args(self.written.args)
        self.args = Args(draft.scenario.setup | self.written.args)

    def invocation(self, text: str) -> str | Earlier:
        """The id that the text is, or the invocation that it is a placeholder for (§5.7)."""
        if is_reference(text):
            return Earlier(*candidates_of(text, self.index))
        if text.startswith("<") and text.endswith(">"):
            refuse(f"`{text}` is no placeholder. Write one such as `<from previous suspended outcome>`.")
        return text


class Rule(Struct, Generic[_T], frozen=True):
    """Lowers one directive of a node. `reads` are the sibling directives that it takes care of.

    The function's first parameter receives the directive's value, converted to the type that it is annotated with.
    """

    function: Callable[[Any, NodeSite], _T]
    reads: tuple[str, ...] = ()

    def __call__(self, value: Json, site: NodeSite) -> _T:
        return self.function(msgspec.convert(value, _value_type(self.function)), site)


@cache
def _value_type(function: Callable[..., object]) -> Any:
    return next(iter(get_type_hints(function, include_extras=True).values()))


class CaseRule(Struct, frozen=True):
    """Lowers directives of the case.

    It applies when the case has one that it `reads`, or is of one of `capabilities`.
    """

    function: Callable[[Draft], None]
    reads: tuple[str, ...] = ()
    capabilities: tuple[str, ...] = ()


class StepRule(Struct, frozen=True):
    """Lowers one kind of step, and `reads` these of its directives and the case's."""

    function: Callable[[StepSite], Step]
    reads: tuple[str, ...] = ()


class Rules(Struct, frozen=True, kw_only=True):
    """What can be lowered. Each area has one, and a Scenario is lowered by their sum.

    `actions` give the operations of a node's body. `wrappers` give middleware for a node, a fan-out's instances or a
    branch, outermost first. `composites` give the nodes that are no function. `graphs` amend each graph once it has its
    nodes, and `invocations` each step that invokes one.
    """

    cases: tuple[CaseRule, ...] = ()
    steps: dict[str, StepRule] = {}
    actions: dict[str, Rule[Iterable[Operation]]] = {}
    wrappers: dict[str, Rule[Iterable[Middleware]]] = {}
    composites: dict[str, Rule[Node]] = {}
    graphs: tuple[Callable[[Graph, GraphSite], None], ...] = ()
    invocations: tuple[Callable[[Invoke, StepSite], None], ...] = ()

    def __add__(self, other: "Rules") -> "Rules":
        return Rules(**{name: _joined(getattr(self, name), getattr(other, name)) for name in self.__struct_fields__})


def _joined(first: Any, second: Any) -> Any:
    if isinstance(first, tuple):
        return first + second
    if twice := first.keys() & second.keys():
        raise ValueError(f"{sorted(twice)} can be lowered already")
    return first | second
