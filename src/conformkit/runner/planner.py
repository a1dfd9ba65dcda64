"""Plans, as far as the kit knows them apart from any spec: a Scenario in a form that asks less of a driver."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Protocol

from conformkit.runner.driver import Json
from conformkit.runner.topics import Topic


class Planner(Protocol):
    """A spec's way of having its Scenarios played as Plans. Each method may raise `DriverError` or `Unsupported`."""

    def features(self) -> Mapping[str, str]:
        """Every feature that a driver may declare, with what it means."""

    def topics(self) -> Sequence[Topic]:
        """What `explain` says of each part of a Plan, of each channel and of each feature."""

    def features_used(self, scenario: Json) -> frozenset[str]:
        """Those that the Scenario's Plan needs, and those that it can make use of."""

    def plan(self, scenario: Json, features: Collection[str]) -> Json:
        """The Plan that a driver with these features is sent."""

    def observe(self, scenario: Json, features: Collection[str], send: Callable[[Json], Json]) -> Json:
        """The Observation of the Scenario, from the answers that `send` gets to its Plans."""
