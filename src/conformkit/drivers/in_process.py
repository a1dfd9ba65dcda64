"""A driver made of Python functions, one for each spec, that run in this process."""

from collections.abc import Callable, Mapping

from conformkit.runner import jsontext
from conformkit.runner.deadline import DeadlineExceeded, call_within
from conformkit.runner.driver import DriverError, DriverInfo, Json, Unsupported
from conformkit.runner.playing import describe_crash
from conformkit.runner.results import Category


class InProcessDriver:
    """Both Scenario and Observation pass through JSON text, so that a player can do nothing that a pipe forbids."""

    def __init__(self, info: DriverInfo, players: Mapping[str, Callable[[Json], Json]]) -> None:
        self.info = info
        self._players = players

    def play(self, spec: str, scenario: Json, timeout: float) -> Json:
        if spec not in self._players:
            raise Unsupported(f"the driver does not play {spec}")
        own_scenario = _through_json(scenario, "Scenario")
        try:
            observation = call_within(timeout, lambda: self._players[spec](own_scenario))
        except DeadlineExceeded:
            raise DriverError(Category.DRIVER_TIMEOUT, f"no answer within {timeout:g} s") from None
        except (DriverError, Unsupported, KeyboardInterrupt):
            raise
        except BaseException as crash:
            raise DriverError(Category.DRIVER_CRASHED, describe_crash(crash)) from crash
        return _through_json(observation, "Observation")

    def close(self) -> None:
        """There is nothing to release."""


def _through_json(data: Json, kind: str) -> Json:
    try:
        return jsontext.copy(data)
    except ValueError as error:
        raise DriverError(Category.DRIVER_PROTOCOL, f"the {kind} is not plain JSON data: {error}") from None
