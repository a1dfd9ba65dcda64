"""The player's tables. A directive is played by the one entry of its name, which a decorator here adds.

A handler's first parameter receives the directive's value, converted to the type that it is annotated with.
"""

from collections.abc import Awaitable, Callable, Iterable
from functools import cache
from typing import Any, Generic, TypeAlias, TypeVar, get_type_hints

import msgspec
from msgspec import Struct

from conformkit.drivers.openarmature.sites import NodeCall, NodeSite
from conformkit.drivers.openarmature.stage import Part, Stage
from conformkit.runner.driver import Json

_R = TypeVar("_R")
_F = TypeVar("_F", bound=Callable[..., Any])
_P = TypeVar("_P", bound=type[Part])

Action: TypeAlias = Callable[[NodeCall], Awaitable[None]]
AddNode: TypeAlias = Callable[[Any, list[Any]], object]
"""Adds a node to a builder, inside the middleware given."""


class Handler(Struct, Generic[_R], frozen=True):
    """`reads` are the sibling directives that it takes care of."""

    function: Callable[[Any, NodeSite], _R]
    reads: tuple[str, ...]

    def __call__(self, value: Json, site: NodeSite) -> _R:
        return self.function(msgspec.convert(value, _value_type(self.function)), site)


class Table(dict[str, Handler[_R]]):
    def __call__(self, *names: str, reads: tuple[str, ...] = ()) -> Callable[[_F], _F]:
        def register(function: _F) -> _F:
            if taken := self.keys() & names:
                raise ValueError(f"{sorted(taken)} can be played already")
            self.update(dict.fromkeys(names, Handler(function, reads)))
            return function

        return register


action = Table[Action]()
"""What a node's body does. The handler runs once, when the graph is built; what it returns runs at each attempt."""

wrapper = Table[Iterable[Any]]()
"""Middleware around a node, a fan-out's instances or a branch, outermost first."""

composite = Table[AddNode]()
"""A node that is no function."""


class StepHandler(Struct, frozen=True):
    function: Callable[[Stage], Awaitable[None]]
    reads: tuple[str, ...]


STEPS: dict[str, StepHandler] = {}
PARTS: list[type[Part]] = []


def step(kind: str, *, reads: tuple[str, ...] = ()) -> Callable[[_F], _F]:
    """What a step of this kind does. It finds its directives in `stage.args`, and writes to `stage.record`."""

    def register(function: _F) -> _F:
        STEPS[kind] = StepHandler(function, reads)
        return function

    return register


def part(kind: _P) -> _P:
    PARTS.append(kind)
    return kind


@cache
def _value_type(function: Callable[..., Any]) -> Any:
    return next(iter(get_type_hints(function, include_extras=True).values()))
