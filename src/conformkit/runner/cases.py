"""Cases, and the options under which they are loaded."""

from typing import Protocol, TypeAlias

from msgspec import Struct

from conformkit.runner.driver import Json
from conformkit.runner.results import CaseError, Judgment


class Expectation(Protocol):
    def judge(self, observation: Json) -> Judgment:
        """Raises `DriverError` with `driver_protocol` when the data is no Observation of this spec."""


class Case(Struct, frozen=True, kw_only=True):
    """A loaded case. `group` is its row in the summary table; `needs` are the capabilities a driver must declare."""

    id: str
    spec: str
    group: str
    file: str
    line: int
    scenario: Json
    expectation: Expectation
    needs: frozenset[str]
    errata: tuple[str, ...] = ()


class BrokenCase(Struct, frozen=True, kw_only=True):
    """A case, or a whole file, that could not be loaded. It stays in the total as an `error`."""

    id: str
    spec: str
    group: str
    file: str
    line: int
    error: CaseError


AnyCase: TypeAlias = Case | BrokenCase


class LoadOptions(Struct, frozen=True, kw_only=True):
    """`capability` is for loose fixtures, whose folder does not tell it. `plugins` are module names."""

    errata: bool = True
    strict_homes: bool = False
    capability: str | None = None
    plugins: tuple[str, ...] = ()
