"""The kit's side of a Plan: it lowers a Scenario, has the Plan played, and makes an Observation of the answers.

The functions for a driver in another process make up the spec's `Planner`.
"""

from collections.abc import Callable, Collection, Mapping
from functools import cache

import msgspec
from msgspec.structs import replace

from conformkit.runner.driver import Json, Unsupported
from conformkit.suites.openarmature.areas import AREAS
from conformkit.suites.openarmature.edition import edition_of
from conformkit.suites.openarmature.lowering.cases import lower
from conformkit.suites.openarmature.lowering.draft import Rules
from conformkit.suites.openarmature.plan import PROBED, Plan
from conformkit.suites.openarmature.plan.features import channel_feature
from conformkit.suites.openarmature.planning import answers, reference
from conformkit.suites.openarmature.planning.glossary import topics
from conformkit.suites.openarmature.scenario import Scenario
from conformkit.suites.openarmature.services.hosting import SERVICES, play_with_services

__all__ = ["features", "features_used", "observe", "observe_here", "plan", "plan_of", "topics"]

_GRAPH_CAPABILITIES = ("graph-engine", "pipeline-utilities")


def plan_of(scenario: Scenario) -> Plan:
    """The Plan of one run, with every channel. Raises `DriverError` for a fault of the fixture, or `Unsupported`."""
    plan = lower(scenario, _rules())
    plan.blank = answers.blank_step(plan, edition_of(plan.spec_version).channels)
    return plan


def observe_here(data: Json, play: Callable[[Plan], Json]) -> Json:
    """The Observation of a Scenario, from a player in this process, which has every feature."""
    scenario = msgspec.convert(data, Scenario)
    return _observed(scenario, plan_of(scenario), None, play)


def features() -> Mapping[str, str]:
    return reference.meanings()


def features_used(scenario: Json) -> frozenset[str]:
    whole = plan_of(msgspec.convert(scenario, Scenario))
    channels = (channel_feature(name) for name in whole.record if name not in answers.ALWAYS)
    services = (name for name, service in SERVICES.items() if service.channel in whole.record)
    return frozenset({*whole.needs, *channels, *services})


def plan(scenario: Json, features: Collection[str]) -> Json:
    whole = plan_of(msgspec.convert(scenario, Scenario))
    return msgspec.to_builtins(_recording(whole, _channels_for(whole, features)))


def observe(scenario: Json, features: Collection[str], send: Callable[[Json], Json]) -> Json:
    def play(plan: Plan) -> Json:
        answer = play_with_services(plan, features, lambda served: send(msgspec.to_builtins(served)))
        return answers.admitted(answer, plan)

    given = msgspec.convert(scenario, Scenario)
    whole = plan_of(given)
    return _observed(given, whole, _channels_for(whole, features), play)


@cache
def _rules() -> Rules:
    return sum((area.lowering() for area in AREAS), Rules())


def _channels_for(plan: Plan, features: Collection[str]) -> list[str]:
    """Those of the Plan's channels that the driver records. Raises `Unsupported` unless it can play the Plan."""
    features = {*features, *(channel_feature(each.channel) for name, each in SERVICES.items() if name in features)}
    if lacking := [name for name in plan.needs if name not in features]:
        raise Unsupported.for_lack_of(lacking)
    return [name for name in plan.record if name in answers.ALWAYS or channel_feature(name) in features]


def _recording(plan: Plan, channels: Collection[str]) -> Plan:
    blank = {name: value for name, value in plan.blank.items() if name in channels}
    return replace(plan, record=[name for name in plan.record if name in channels], blank=blank)


def _observed(scenario: Scenario, whole: Plan, declared: list[str] | None, play: Callable[[Plan], Json]) -> Json:
    def run(channels: Collection[str]) -> Json:
        sent = _recording(whole, channels)
        return answers.completed(play(sent), sent, whole.record)

    channels = whole.record if declared is None else declared
    observation, *reruns = (run(channels) for _ in range(scenario.setup.get("run_count", 1)))
    if reruns:
        observation["reruns"] = reruns
    if _is_plain_graph_case(scenario, whole) and any(name in PROBED for name in channels):
        observation["unprobed"] = run([name for name in channels if name not in PROBED])
    return observation


def _is_plain_graph_case(scenario: Scenario, plan: Plan) -> bool:
    """Whether the engine may have a path of its own for this case, which the driver's probes would keep it off.

    A resume is left out, since only a probe can tell the id of an invocation that raised.
    """
    resumes = "invoke:resume" in plan.needs or plan.checkpoints is not None
    return scenario.capability in _GRAPH_CAPABILITIES and bool(plan.steps) and not resumes
