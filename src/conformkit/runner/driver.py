"""The boundary between the kit and an implementation. Only plain JSON data crosses it."""

from collections.abc import Iterable
from typing import Any, Protocol, TypeAlias

from msgspec import Struct

from conformkit.runner.results import Category

Json: TypeAlias = Any
"""Plain JSON data: dicts with string keys, lists, strings, numbers, booleans and None."""


class DriverInfo(Struct, frozen=True):
    """Who a driver is. `specs` maps each spec that it plays to the version that the implementation targets.

    In the specs that it `follows`, it also plays by the rules of whichever version a Scenario names. A driver that
    plays Plans has `features`.
    """

    name: str
    version: str
    specs: dict[str, str]
    capabilities: frozenset[str]
    follows: tuple[str, ...] = ()
    features: frozenset[str] | None = None


class DriverError(Exception):
    """The driver could not play one Scenario. The case's verdict is `error`, and the run goes on."""

    def __init__(self, category: Category, message: str) -> None:
        super().__init__(message)
        self.category = category


class Unsupported(Exception):
    """The implementation lacks something that the Scenario asks for; the message says what.

    `lacks` names the capabilities or features that the driver would have to declare, if that is the reason.
    """

    lacks: tuple[str, ...] = ()

    @classmethod
    def for_lack_of(cls, names: Iterable[str]) -> "Unsupported":
        lacks = tuple(sorted(names))
        error = cls(f"the driver does not declare {', '.join(lacks)}")
        error.lacks = lacks
        return error


class Driver(Protocol):
    @property
    def info(self) -> DriverInfo: ...

    def play(self, spec: str, scenario: Json, timeout: float) -> Json:
        """Return the Observation, or raise `DriverError` or `Unsupported`, within `timeout` seconds."""

    def close(self) -> None: ...
