"""Cases, and the options under which they are loaded."""

from collections.abc import Collection, Mapping
from typing import Protocol, TypeAlias, TypeVar

from msgspec import Struct

from conformkit.runner.driver import Json
from conformkit.runner.results import CaseError, Judgment, Verdict


class Expectation(Protocol):
    """All that a case asserts."""

    def judge(self, observation: Json) -> Judgment:
        """Raises `DriverError` with `driver_protocol` when the data is no Observation of this spec."""


class Control(Struct, frozen=True):
    """A Scenario that any implementation of one version of a spec answers as expected, and one of another does not."""

    scenario: Json
    expectation: Expectation


class Gate(Struct, frozen=True):
    """Which drivers a case applies to: those that declare each capability marked true, and none marked false.

    `others` are the gates of the cases that stand in for it where it does not apply.
    """

    requires: Mapping[str, bool] = {}
    others: tuple["Gate", ...] = ()

    def admits(self, declared: Collection[str]) -> bool:
        return all((name in declared) == wanted for name, wanted in self.requires.items())

    def __str__(self) -> str:
        return " and ".join(f"{'with' if wanted else 'without'} {name}" for name, wanted in self.requires.items())


class Listing(Struct, frozen=True, kw_only=True):
    """What a report needs to know of a case. `group` is its row in the summary table.

    `remarks` go into its own entry of a report, and a `notice` at the head of any report that holds it.
    `needs` are the capabilities that a driver must declare, and `errata` says what was corrected.
    """

    id: str
    spec: str
    spec_version: str = ""
    group: str
    file: str
    line: int
    needs: frozenset[str] = frozenset()
    errata: tuple[str, ...] = ()
    remarks: tuple[str, ...] = ()
    notice: str | None = None


class Case(Listing, frozen=True, kw_only=True):
    """A loaded case. Unless it is `held_to_laws`, a law that its Observation breaks is only remarked on.

    `caveats` are remarks that go with one verdict, such as that a failure goes beyond the spec. A driver that
    targets another version must pass the `control` first, since it might otherwise pass the case by refusing it.
    """

    scenario: Json
    expectation: Expectation
    gate: Gate | None = None
    control: Control | None = None
    held_to_laws: bool = False
    caveats: Mapping[Verdict, str] = {}


class BrokenCase(Listing, frozen=True, kw_only=True):
    """A case, or a whole file, that could not be loaded. It stays in the total as an `error`.

    One that `is_unsupported` is sound, but of a kind that no driver can be given. The error's message says why.
    """

    error: CaseError
    is_unsupported: bool = False


AnyCase: TypeAlias = Case | BrokenCase
Listed = TypeVar("Listed", bound=Listing)


class LoadOptions(Struct, frozen=True, kw_only=True):
    """`capability` is for loose fixtures, whose folder does not tell it. `plugins` are module names.

    `thorough` holds every case to the laws, as the built-in ones always are.
    `spec_version` overrides what a suite tells of its own version. `targets` pairs each spec with the version that
    the driver targets, which the built-in suite is fitted to. `pack` is the file for rows that name none.
    """

    errata: bool = True
    strict_homes: bool = False
    capability: str | None = None
    plugins: tuple[str, ...] = ()
    thorough: bool = False
    spec_version: str | None = None
    targets: tuple[tuple[str, str], ...] = ()
    pack: str | None = None
