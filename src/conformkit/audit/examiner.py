"""What the audit needs of each spec, to prove that a case's checks can fail."""

from collections.abc import Iterable, Sequence
from typing import Protocol

from conformkit.audit.results import Findings, Origin, Survivor, Witness
from conformkit.runner.cases import AnyCase, Case
from conformkit.runner.driver import Driver, Json


class Examiner(Protocol):
    """Knows one spec's expectations from the inside."""

    def examine(self, case: Case, observation: Json) -> Findings:
        """Try to make each check of the case fail. `observation` is one that it passes."""

    def examine_laws(self, cases: Sequence[Case], driver: Driver) -> Iterable[Witness | Survivor]:
        """Try to break each law on the built-in cases, which pass."""

    def origin(self, case: Case) -> Origin:
        """Whose a case is, if it is not built in."""

    def witnesses_of(self, claim: str, cases: Iterable[AnyCase], driver: Driver) -> Iterable[Witness]:
        """For each use of a named claim, a small change of the Observation that turns it false."""
