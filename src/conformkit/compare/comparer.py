"""What a spec's suite must offer to be compared."""

from collections.abc import Callable, Iterable, Mapping
from random import Random
from typing import Protocol, TypeAlias

from conformkit.runner.driver import Json

ShrinkPass: TypeAlias = Callable[[Json], Iterable[Json]]
"""Yields variants of its argument, the boldest first, and leaves the argument as it was."""


class Comparer(Protocol):
    """How one version of a spec generates inputs, reads answers, and writes a disagreement out as a case."""

    @property
    def passes(self) -> Mapping[str, ShrinkPass]:
        """Named ways to simplify a Scenario, in the order in which to try them."""

    def generate(self, random: Random) -> Json:
        """A Scenario that depends on `random` alone."""

    def needs(self, scenario: Json) -> frozenset[str]:
        """The capabilities that a generated or shrunk Scenario needs. Raises `Unsupported` for an unsound one."""

    def answer(self, scenario: Json, observation: Json) -> Json:
        """The part of an Observation on which correct implementations agree.

        Raises `DriverError` with `driver_protocol` when the data is no Observation of this spec.
        """

    def overlap(self, first: Json, second: Json) -> tuple[Json, Json]:
        """Two well-formed Observations of one Scenario, each without what the other's driver did not watch."""

    def kind(self, scenario: Json, first: Json, second: Json) -> str:
        """A short name for the way in which two Observations disagree. It groups them, and shrinking keeps it."""

    def stage(self, scenario: Json, observation: Json, name: str) -> Mapping[str, bytes]:
        """The files, by relative path, of a case called `name` that expects this Observation's answer."""
