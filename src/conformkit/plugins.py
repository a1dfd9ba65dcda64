"""Plug-ins: directives and claims for the OpenArmature fixtures of one directory."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.metadata import entry_points
from typing import Any, Literal, TypeVar

from conformkit.runner.errors import CannotRun
from conformkit.suites.openarmature.fixture.problems import did_you_mean
from conformkit.suites.openarmature.scenario import CAPABILITIES

__all__ = ["Observed", "Plugin"]

ENTRY_POINT_GROUP = "conformkit.plugins"


@dataclass(frozen=True)
class Observed:
    """What a check may read, as plain data. `conformkit schema observation` lists a step's channels.

    `step` is the step that the check is written on, or else the last. `given` holds the case's own inputs.
    """

    step: dict[str, Any]
    steps: list[dict[str, Any]]
    given: dict[str, Any]


_Action = TypeVar("_Action", bound=Callable[[Any, dict[str, Any]], dict[str, Any] | None])
_Check = TypeVar("_Check", bound=Callable[[Observed], Any])


@dataclass(frozen=True)
class Addition:
    directory: str
    kind: Literal["node", "case", "assertion", "claim"]
    name: str
    type: Any
    help: str
    function: Any = None


class Plugin:
    """Additions for one directory, which is named by its capability. A function's docstring is its help."""

    def __init__(self, directory: str) -> None:
        if directory not in CAPABILITIES:
            raise ValueError(f"`{directory}` is not a capability.{did_you_mean(directory, CAPABILITIES)}")
        self._directory = directory
        self._additions: list[Addition] = []
        _created.append(self)

    def node_directive(self, name: str, type: Any) -> Callable[[_Action], _Action]:
        """The function gets the written value and the node's state, and returns a partial update or raises."""
        return self._adding("node", name, type)

    def case_directive(self, name: str, type: Any, *, help: str) -> None:
        """An input for a driver of your own, which finds it in the Scenario's `setup`."""
        self._additions.append(Addition(self._directory, "case", name, type, help))

    def assertion(self, name: str, type: Any) -> Callable[[_Check], _Check]:
        """A key under `expected`. The written value must equal what the function returns."""
        return self._adding("assertion", name, type)

    def claim(self, name: str) -> Callable[[_Check], _Check]:
        """A name under `invariants`. The written value must equal what the function returns."""
        return self._adding("claim", name, Any)

    def _adding(self, kind: Literal["node", "assertion", "claim"], name: str, type: Any) -> Callable[[Any], Any]:
        def add(function: Any) -> Any:
            if inspect.iscoroutinefunction(function):
                raise TypeError(f"`{name}` must be an ordinary function, not an async one.")
            help = inspect.getdoc(function) or "Added by a plug-in."
            self._additions.append(Addition(self._directory, kind, name, type, help, function))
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
