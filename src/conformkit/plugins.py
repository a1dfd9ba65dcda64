"""Plug-ins: directives, claims and laws for the OpenArmature fixtures of one directory."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.metadata import entry_points
from typing import Any, Literal, Protocol, TypeAlias, TypeVar

from conformkit.runner.errors import CannotRun
from conformkit.suites.openarmature.fixture.problems import did_you_mean
from conformkit.suites.openarmature.scenario import CAPABILITIES

__all__ = ["Building", "Observed", "Plugin"]

ENTRY_POINT_GROUP = "conformkit.plugins"
RECORDED = "plugin:"
"""Begins the name of each channel that a plug-in records."""


@dataclass(frozen=True)
class Observed:
    """What a check may read, as plain data. `conformkit schema observation` lists a step's channels.

    `step` is the step that the check is written on, or else the last. `given` holds the case's own inputs. A key inside
    another assertion also gets the observed `record` that it is written for, and its own `written` value.
    """

    step: dict[str, Any]
    steps: list[dict[str, Any]]
    given: dict[str, Any]
    record: Any = None
    written: Any = None

    def recorded(self, name: str) -> list[Any]:
        """What a `Building.recorder` of this name took during the step. Raises `KeyError` if the case has none."""
        return list(self.step[RECORDED + name])


class Building(Protocol):
    """The graph that a directive is written for, while the implementation builds it and before it has its nodes."""

    @property
    def api(self) -> Any:
        """The implementation, with the namespaces of `conformkit.armature`, such as `api.graph` and `api.pipeline`."""

    @property
    def builder(self) -> Any:
        """Its `GraphBuilder`: the subgraph's, for a key that is written in one. A case without a graph has None."""

    @property
    def nodes(self) -> list[str]:
        """The names of the graph's nodes."""

    @property
    def node(self) -> str | None:
        """The node in whose directives the key is written, if it is in one."""

    @property
    def within(self) -> dict[str, Any]:
        """The other keys of the mapping that the key is written in. For a case directive it is empty."""

    def wrap(self, node: str, middleware: Callable[..., Any]) -> None:
        """Put middleware around one of the graph's nodes, outside the node's own."""

    def after_compile(self, function: Callable[[Any], object]) -> None:
        """Call the function with the compiled graph, such as to attach an observer."""

    def before_invocation(self, function: Callable[[dict[str, Any]], object]) -> None:
        """Let the function change the keyword arguments of each invocation, or of the step that the key is in."""

    def recorder(self, name: str) -> Callable[[Any], None]:
        """A function that records a value for the current step, where `Observed.recorded` finds it."""


_Action = TypeVar("_Action", bound=Callable[[Any, dict[str, Any]], dict[str, Any] | None])
_Setup = TypeVar("_Setup", bound=Callable[[Any, Building], object])
_Check = TypeVar("_Check", bound=Callable[[Observed], Any])
_Law = TypeVar("_Law", bound=Callable[[Observed], Iterable[str]])
Kind: TypeAlias = Literal["node", "case", "key", "assertion", "claim", "law"]


@dataclass
class Addition:
    """One thing that a plug-in adds. A key inside another has a dotted `name`. Only a law has the last two fields."""

    directory: str
    kind: Kind
    name: str
    type: Any = Any
    help: str = ""
    function: Any = None
    section: str = ""
    channels: tuple[str, ...] = ()


class Plugin:
    """Additions for one directory, which is named by its capability. A function's docstring is its help.

    `type` is a Python type, such as `int` or a dataclass. A written value that does not fit it is a load error.
    """

    def __init__(self, directory: str) -> None:
        if directory not in CAPABILITIES:
            raise ValueError(f"`{directory}` is not a capability.{did_you_mean(directory, CAPABILITIES)}")
        self._directory = directory
        self._additions: list[Addition] = []
        _created.append(self)

    def node_directive(self, name: str, type: Any) -> Callable[[_Action], _Action]:
        """The function gets the written value and the node's state, and returns a partial update or raises."""
        return self._adding(Addition(self._directory, "node", name, type))

    def case_directive(self, name: str, type: Any, *, help: str = "") -> Callable[[_Setup], _Setup]:
        """An input of the case. The function gets the written value and the `Building` of the case's graph.

        If no function is decorated, the directive is only declared, for a driver of your own to play.
        """
        self._additions.append(addition := Addition(self._directory, "case", name, type, help))
        return self._adding(addition)

    def inner_key(self, name: str, type: Any) -> Callable[[_Setup], _Setup]:
        """A key inside an input, named like `fan_out.budget`. The function gets its value and a `Building`."""
        if "." not in name:
            raise ValueError(f"`{name}` must be named after the directive that holds it, as in `fan_out.{name}`.")
        return self._adding(Addition(self._directory, "key", name, type))

    def assertion(self, name: str, type: Any) -> Callable[[_Check], _Check]:
        """A key under `expected`, or inside another assertion if it is named like `drain_summary.on_time`.

        The written value must equal what the function returns.
        """
        return self._adding(Addition(self._directory, "assertion", name, type))

    def claim(self, name: str) -> Callable[[_Check], _Check]:
        """A name under `invariants`. The written value must equal what the function returns."""
        return self._adding(Addition(self._directory, "claim", name))

    def law(self, name: str, *, section: str, channels: Sequence[str] = ()) -> Callable[[_Law], _Law]:
        """A MUST of that `section`, for each step that has those `channels`. The function yields each breach."""
        wanted = (channels,) if isinstance(channels, str) else tuple(channels)
        return self._adding(Addition(self._directory, "law", name, section=section, channels=wanted))

    def _adding(self, addition: Addition) -> Callable[[Any], Any]:
        def add(function: Any) -> Any:
            if inspect.iscoroutinefunction(function) or inspect.isasyncgenfunction(function):
                raise TypeError(f"`{addition.name}` must be an ordinary function, not an async one.")
            addition.function = function
            addition.help = addition.help or inspect.getdoc(function) or "Added by a plug-in."
            if addition.kind != "case":
                self._additions.append(addition)
            return function

        return add


_created: list[Plugin] = []


def additions_of(modules: Sequence[str]) -> list[Addition]:
    """Those of the installed plug-ins, and of the modules named."""
    named = (plugin for name in modules for plugin in _plugins_in(name))
    return [addition for plugin in dict.fromkeys((*_installed(), *named)) for addition in plugin._additions]


def imported_additions() -> Iterator[Addition]:
    """Those of every plug-in in this process. A driver may take them all, since the loader decides what reaches it."""
    _installed()
    return (addition for plugin in _created for addition in plugin._additions)


@cache
def _installed() -> list[Plugin]:
    return [plugin for point in entry_points(group=ENTRY_POINT_GROUP) for plugin in _plugins_in(point.module)]


def _plugins_in(module: str) -> list[Plugin]:
    try:
        members = vars(import_module(module)).values()
    except Exception as error:
        raise CannotRun(f"the plug-in `{module}` cannot be imported: {error!r}") from None
    if not (plugins := [member for member in members if isinstance(member, Plugin)]):
        raise CannotRun(f"the plug-in `{module}` adds nothing: it has no `conformkit.plugins.Plugin` at its top level.")
    return plugins
