"""Cases, and what a spec's suite must offer to be run."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Protocol

from msgspec import Struct

from conformkit.runner.driver import Json
from conformkit.runner.findings import Finding, Rule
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


class LoadOptions(Struct, frozen=True, kw_only=True):
    """`capability` is for loose fixtures, whose folder does not tell it. `plugins` are module names."""

    errata: bool = True
    strict_homes: bool = False
    capability: str | None = None
    plugins: tuple[str, ...] = ()


class Suite(Protocol):
    """One spec's loader and linter. The `suite` module of each folder under `suites/` is one."""

    def discover(self, path: Path) -> Sequence[Path]:
        """The files of this spec at or under `path`, in running order. Cheap: it imports no judge."""

    def load(self, file: Path, options: LoadOptions) -> Sequence[Case | BrokenCase]:
        """Never raises for bad input, and never returns nothing."""

    def lint(self, files: Sequence[Path], options: LoadOptions) -> Iterable[Finding]: ...

    def rules(self) -> Sequence[Rule]: ...
