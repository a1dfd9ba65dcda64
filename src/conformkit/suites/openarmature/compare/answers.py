"""What is left of an Observation once all that the spec leaves open is taken out."""

import msgspec

from conformkit.compare import first_difference
from conformkit.runner.driver import Json
from conformkit.suites.openarmature.compare.readings import read
from conformkit.suites.openarmature.compare.settling import numbered
from conformkit.suites.openarmature.observation import Channels, read_observation
from conformkit.suites.openarmature.plan import Plan
from conformkit.suites.openarmature.planning import plan_of
from conformkit.suites.openarmature.scenario import Scenario

# How a step ended. Where a driver leaves out one of these, there was none.
_ENDING = ("compile_error", "outcome", "error", "state")
# The channels that say most come first, since the first difference names the disagreement.
_LEADING = (*_ENDING, "execution_order", "observer_events")
# These hold the driver's own bookkeeping, which claims read. Their order is open under concurrency.
_BOOKKEEPING = ("node_runs", "deliveries", "invocation_id", "correlation_id")
# How much of these is there when a drain gives up depends on the clock.
_DELIVERED = ("events", "observer_events", "collected_events")


def answer(scenario: Json, observation: Json, channels: Channels) -> Json:
    seen = read_observation(observation, len(scenario["steps"]), channels)
    plan = plan_of(msgspec.convert(scenario, Scenario))
    ids: dict[str, str] = {}
    records = [numbered(_channels(record, plan), ids) for record in (seen.setup, *seen.steps)]
    return {"setup": records[0], "steps": records[1:]}


def overlap(first: Json, second: Json) -> tuple[Json, Json]:
    """Each Observation with only the channels that both drivers watched."""
    unrecorded = {*first.get("unrecorded", ()), *second.get("unrecorded", ())}
    records = zip(*([each.get("setup", {}), *each["steps"]] for each in (first, second)), strict=True)
    shared = [_shared_channels(ours, theirs) - unrecorded for ours, theirs in records]

    def narrowed(observation: Json) -> Json:
        own = zip([observation.get("setup", {}), *observation["steps"]], shared, strict=True)
        setup, *steps = ({name: record[name] for name in record if name in names} for record, names in own)
        return {"setup": setup, "steps": steps}

    return narrowed(first), narrowed(second)


def _shared_channels(ours: dict[str, Json], theirs: dict[str, Json]) -> set[str]:
    """A malformed message may be refused as it is built or by the call, so long as none is sent (llm-provider §3)."""
    if ours.get("refused_at_construction") or theirs.get("refused_at_construction"):
        return {"outcome", "wire_requests"}
    return {*_ENDING, *(ours.keys() & theirs.keys())}


def kind(first: Json, second: Json) -> str:
    difference = first_difference(first, second)
    assert difference is not None
    names = [step for step in difference.path[1:] if isinstance(step, str)][:3]
    sides = f": {difference.first} against {difference.second}" if names[-1] in ("outcome", "category") else " differs"
    return ".".join(names) + sides.replace("UNSET", "nothing")


def _channels(record: dict[str, Json], plan: Plan) -> dict[str, Json]:
    names = dict.fromkeys([*(name for name in _LEADING if name in record), *sorted(record)])
    left_out = (*_BOOKKEEPING, *(_DELIVERED if record.get("drain", {}).get("timeout_reached") else ()))
    kept = {name: read(name, record[name], plan) for name in names if name not in left_out}
    return {name: value for name, value in kept.items() if value or name == "state"}
