"""What an audit found, as `audit --json` stores it."""

from enum import StrEnum
from typing import Self

from msgspec import Struct
from msgspec.structs import astuple

FORMAT = 1


class Origin(StrEnum):
    """Whose a case is. The kill matrix counts each apart."""

    RELEASED = "released"
    STAGED = "staged"
    OWN = "own"
    BUILT_IN = "built-in"


class Tally(Struct, frozen=True, kw_only=True):
    """`mutants` includes those that the loader `refused`. The last three count uses of claims."""

    cases: int = 0
    leaves: int = 0
    mutants: int = 0
    refused: int = 0
    predicates: int = 0
    restatements: int = 0
    withdrawn: int = 0

    def __add__(self, other: Self) -> Self:
        sums = map(sum, zip(astuple(self), astuple(other), strict=True))
        return type(self)(**dict(zip(self.__struct_fields__, sums, strict=True)))


class Survivor(Struct, frozen=True):
    """A check that could not be made to fail."""

    case: str
    file: str
    line: int
    path: str
    message: str


class Witness(Struct, frozen=True):
    """A change of a case's Observation that turns a claim false.

    Unless it is `readable`, the claim then fails for want of something to read, not for what it reads.
    """

    claim: str
    case: str
    path: str
    change: str
    readable: bool = True


class Findings(Struct, frozen=True):
    """What the checks of one case come to."""

    tally: Tally
    survivors: tuple[Survivor, ...] = ()
    witnesses: tuple[Witness, ...] = ()


class Unaudited(Struct, frozen=True):
    """A case that proves nothing: it does not pass on the reference implementation, or a check of it crashed."""

    case: str
    reason: str


class Kills(Struct, frozen=True):
    """A row of the kill matrix: the cases that pass without the fault, and not with it."""

    spec: str
    fault: str
    description: str
    caught_by: dict[Origin, tuple[str, ...]]

    @property
    def is_gap(self) -> bool:
        return not any(self.caught_by.values())

    @property
    def is_unreleased(self) -> bool:
        """Whether only staged or built-in cases catch it, so that an implementation can have it and pass a release."""
        return not self.is_gap and not (self.caught_by.get(Origin.RELEASED) or self.caught_by.get(Origin.OWN))


class EntryPoint(Struct, frozen=True):
    """A public function or method of an engine, and how many cases call it.

    Those that are `unmoved` still pass when it does nothing but raise, so they show nothing about it.
    """

    spec: str
    name: str
    callers: int
    unmoved: tuple[str, ...]


class Audit(Struct, frozen=True, kw_only=True):
    """A whole audit of the `selection`: the paths and keywords that were given.

    `covered` has the ids of the cases that were tried, by group. The `inapplicable` ones are for another kind of driver
    than the reference, and were not.
    """

    format: int = FORMAT
    versions: tuple[str, ...] = ()
    notices: tuple[str, ...] = ()
    selection: tuple[str, ...] = ()
    covered: dict[str, tuple[str, ...]] = {}
    inapplicable: tuple[str, ...] = ()
    tallies: dict[str, Tally]
    unaudited: tuple[Unaudited, ...] = ()
    survivors: tuple[Survivor, ...] = ()
    faults: tuple[Kills, ...] = ()
    entry_points: tuple[EntryPoint, ...] = ()
    witnesses: tuple[Witness, ...] = ()

    @property
    def total(self) -> Tally:
        return sum(self.tallies.values(), Tally())

    @property
    def gaps(self) -> list[Kills]:
        return [kills for kills in self.faults if kills.is_gap]

    @property
    def unmoved(self) -> dict[str, list[str]]:
        """Each case that passes with a broken entry point, and which those are."""
        found: dict[str, list[str]] = {}
        for entry_point in self.entry_points:
            for case in entry_point.unmoved:
                found.setdefault(case, []).append(entry_point.name)
        return dict(sorted(found.items()))

    @property
    def matrices(self) -> dict[str, list[Kills]]:
        """The rows of each spec."""
        specs = dict.fromkeys(kills.spec for kills in self.faults)
        return {spec: [kills for kills in self.faults if kills.spec == spec] for spec in specs}

    def succeeded(self, *, fail_on_gaps: bool = False) -> bool:
        return not (self.unaudited or self.survivors or (fail_on_gaps and self.gaps))
