"""The kit's side of a Plan: it lowers a Scenario, has the Plan played, and makes an Observation of the answers."""

from collections.abc import Callable
from functools import cache
from typing import get_origin

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.areas import AREAS
from conformkit.suites.openarmature.edition import edition_of
from conformkit.suites.openarmature.lowering.cases import lower
from conformkit.suites.openarmature.lowering.draft import Rules
from conformkit.suites.openarmature.plan import Plan
from conformkit.suites.openarmature.scenario import Scenario


def plan_of(scenario: Scenario) -> Plan:
    """The Plan of one run. Raises `DriverError` for a fault of the fixture, or `Unsupported`."""
    return lower(scenario, _rules())


def observe(scenario: Scenario, play: Callable[[Plan], Json]) -> Json:
    """The Observation of the Scenario, for which `play` answers its Plan once for each run."""
    plan = plan_of(scenario)
    first, *reruns = (_completed(play(plan), plan) for _ in range(scenario.setup.get("run_count", 1)))
    return {**first, "reruns": reruns} if reruns else first


@cache
def _rules() -> Rules:
    return sum((area.lowering() for area in AREAS), Rules())


def _completed(answer: Json, plan: Plan) -> Json:
    if error := answer["setup"].get("compile_error"):
        return {**answer, "steps": [{"outcome": "errored", "error": error} for _ in plan.steps]}
    channels = edition_of(plan.spec_version).channels
    lists = [
        name for name in plan.record if ("step", name) in channels and get_origin(channels["step", name].type) is list
    ]
    return {**answer, "steps": [{name: [] for name in lists} | step for step in answer["steps"]]}
