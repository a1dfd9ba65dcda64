"""What is left of an Observation once all that the spec leaves open is taken out."""

import re
from collections.abc import Callable, Iterator

from conformkit.compare import first_difference
from conformkit.runner.driver import Json
from conformkit.suites.openarmature.judge import raised
from conformkit.suites.openarmature.judge.values import UUID4, UUID_HEX
from conformkit.suites.openarmature.judge.view import View
from conformkit.suites.openarmature.observation import Channels, Observation, read_observation
from conformkit.suites.openarmature.scenario import Scenario

_ID = re.compile(rf"\b(?:{UUID4}|{UUID_HEX}|[0-9a-f]{{16}})\b")
_OPEN_KEY = re.compile(
    r"(.*[._])?(time_ns|time|timestamp|(duration|latency|elapsed)_(ms|seconds)|(saved|fetched|rendered)_at)"
    r"|.*implementation[._](name|version)|exception\.stacktrace"
)
_EVENT_FIELDS = (
    *("phase", "node_name", "namespace", "step", "attempt_index", "fan_out_index", "branch_name"),
    *("pre_state", "post_state", "parent_states"),
)
# The channels that say most come first, since the first difference names the disagreement.
_LEADING = ("compile_error", "outcome", "error", "state", "execution_order", "observer_events")
# These hold the driver's own bookkeeping, which claims read. Their order is open under concurrency.
_BOOKKEEPING = ("node_runs", "deliveries", "invocation_id", "correlation_id")
# Errors are read as the judge reads them, which takes nothing but the error.
_NO_VIEW = View(Scenario("", {}, ()), Observation([]))


def answer(scenario: Json, observation: Json, channels: Channels) -> Json:
    seen = read_observation(observation, len(scenario["steps"]), channels)
    ids: dict[str, str] = {}
    records = [_numbered(_channels(record), ids) for record in (seen.setup, *seen.steps)]
    return {"setup": records[0], "steps": records[1:]}


def kind(first: Json, second: Json) -> str:
    difference = first_difference(first, second)
    assert difference is not None
    names = [step for step in difference.path[1:] if isinstance(step, str)][:3]
    sides = f": {difference.first} against {difference.second}" if names[-1] in ("outcome", "category") else " differs"
    return ".".join(names) + sides.replace("UNSET", "nothing")


def _channels(record: dict[str, Json]) -> dict[str, Json]:
    names = dict.fromkeys([*(name for name in _LEADING if name in record), *sorted(record)])
    kept = {name: _READINGS.get(name, _settled)(record[name]) for name in names if name not in _BOOKKEEPING}
    return {name: value for name, value in kept.items() if value or name == "state"}


def _settled(value: Json) -> Json:
    """Without times or the implementation's name, and with each error reduced to what the spec says of it."""
    if isinstance(value, list):
        return [_settled(item) for item in value]
    if not isinstance(value, dict):
        return value
    if _is_error(value):
        return _error(value)
    return {key: _settled(value[key]) for key in sorted(value) if not _OPEN_KEY.fullmatch(key)}


def _is_error(value: Json) -> bool:
    chain = value.get("chain") if isinstance(value, dict) else None
    return isinstance(chain, list) and bool(chain) and all(map(_is_link, chain))


def _is_link(link: Json) -> bool:
    return isinstance(link, dict) and {"category", "carrier"} <= link.keys() and isinstance(link.get("fields"), dict)


def _error(error: Json) -> Json:
    if not _is_error(error):
        return error
    parts = {
        "category": raised.category(_NO_VIEW, error),
        "raised_from": next((link["node"] for link in error["chain"] if "node" in link), None),
        "recoverable_state": raised.exposed(_NO_VIEW, error).get("recoverable_state"),
    }
    return {name: part for name, part in parts.items() if part is not None}


def _node_events(events: list[Json]) -> list[Json]:
    """Concurrent work may interleave in any way, so its events are sorted, and no step counter is compared."""
    kept = [_node_event(event) for event in events]
    if all(event.get("fan_out_index") is None and event.get("branch_name") is None for event in kept):
        return kept
    return sorted(({**event, "step": None} for event in kept), key=_identity)


def _node_event(event: Json) -> Json:
    fields = {name: event[name] for name in _EVENT_FIELDS if event.get(name) is not None}
    return fields | ({"error": event["error"]["chain"][0]["category"]} if _is_error(event.get("error")) else {})


def _identity(event: Json) -> str:
    return repr([sorted(value.items()) if isinstance(value, dict) else value for value in event.values()])


def _other_events(events: list[Json]) -> Iterator[Json]:
    return (_settled(event) for event in events if event.get("type") != "NodeEvent")


def _measurement(measurement: Json) -> Json:
    is_time = measurement["instrument"].endswith("duration")
    return _settled({**measurement, "value": None} if is_time else measurement)


_READINGS: dict[str, Callable[[Json], Json]] = {
    "state": lambda state: state,
    "observer_events": lambda received: {name: _node_events(events) for name, events in sorted(received.items())},
    "metrics": lambda measurements: [_measurement(each) for each in measurements],
    "events": lambda events: list(_other_events(events)),
}


def _numbered(value: Json, ids: dict[str, str]) -> Json:
    """With each random id replaced by a number, so that only which ids are equal is compared."""
    if isinstance(value, dict):
        return {_numbered(key, ids): _numbered(member, ids) for key, member in value.items()}
    if isinstance(value, list):
        return [_numbered(item, ids) for item in value]
    if isinstance(value, str):
        return _ID.sub(lambda found: ids.setdefault(found[0], f"<id {len(ids) + 1}>"), value)
    return value
