"""A driver made of Python functions, one for each spec, that run in this process."""

from collections.abc import Callable, Mapping
from typing import TypeAlias

from conformkit.runner import jsontext
from conformkit.runner.deadline import DeadlineExceeded, call_within
from conformkit.runner.driver import DriverError, DriverInfo, Json, Unsupported
from conformkit.runner.playing import describe_crash
from conformkit.runner.results import Category

Player: TypeAlias = Callable[[Json], Json]


class InProcessDriver:
    """Both Scenario and Observation pass through JSON text, so that a player can do nothing that a pipe forbids."""

    def __init__(
        self, info: DriverInfo, players: Mapping[str, Player], plan_players: Mapping[str, Player] | None = None
    ) -> None:
        """With `plan_players`, the driver can also be served to a kit that sends Plans for those specs."""
        self.info = info
        self.plan_players = plan_players or {}
        self._players = players

    def play(self, spec: str, scenario: Json, timeout: float) -> Json:
        return _played(self._players, spec, _through_json(scenario, "Scenario"), timeout)

    def play_plan(self, spec: str, plan: Json, timeout: float) -> Json:
        """The answer to one Plan."""
        return _played(self.plan_players, spec, _through_json(plan, "Plan"), timeout)

    def close(self) -> None:
        """There is nothing to release."""


def _played(players: Mapping[str, Player], spec: str, request: Json, timeout: float) -> Json:
    if spec not in players:
        raise Unsupported(f"the driver does not play {spec}")
    try:
        observation = call_within(timeout, lambda: players[spec](request))
    except DeadlineExceeded:
        raise DriverError(Category.DRIVER_TIMEOUT, f"no answer within {timeout:g} s") from None
    except (DriverError, Unsupported, KeyboardInterrupt):
        raise
    except BaseException as crash:
        raise DriverError(Category.DRIVER_CRASHED, describe_crash(crash)) from crash
    return _through_json(observation, "Observation")


def _through_json(data: Json, kind: str) -> Json:
    try:
        return jsontext.copy(data)
    except ValueError as error:
        raise DriverError(Category.DRIVER_PROTOCOL, f"the {kind} is not plain JSON data: {error}") from None
