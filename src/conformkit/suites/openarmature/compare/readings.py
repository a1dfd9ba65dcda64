"""What two right implementations have in common in each channel, given what the Plan asked of them."""

from collections.abc import Callable, Iterable
from typing import get_args
from urllib.parse import urlsplit

from conformkit.runner.driver import Json
from conformkit.runner.versions import reaches
from conformkit.suites.openarmature.areas.observers.events import AnyEvent
from conformkit.suites.openarmature.compare.settling import fingerprint, is_error, settled, without
from conformkit.suites.openarmature.plan import Plan

_NODE_EVENT_FIELDS = (
    *("phase", "node_name", "namespace", "step", "attempt_index", "fan_out_index", "branch_name"),
    *("pre_state", "post_state", "parent_states"),
)
_OPTIONAL_EVENTS = ("LlmRetryAttemptEvent", "OtherEvent")
_EVENT_FIELDS = {
    kind.__name__: ("type", *kind.__struct_fields__)
    for kind in get_args(AnyEvent)
    if kind.__name__ not in _OPTIONAL_EVENTS
}
_RESPONSE_FIELDS = ("message", "finish_reason", "usage", "raw", "parsed")
# Observability §5.3, §5.4 and §5.7 ask none of these of a span around a subgraph, an instance or a branch.
_OPTIONAL_ON_WRAPPERS = (
    *("openarmature.node.namespace", "openarmature.node.step", "openarmature.node.attempt_index"),
    "openarmature.subgraph.name",
)
_CONVERSATION = (
    *("messages", "system", "contents", "systemInstruction"),
    *("input_messages", "openarmature.llm.input.messages"),
)


def read(channel: str, value: Json, plan: Plan) -> Json:
    """The part of a channel's value that is compared."""
    return _READINGS[channel](value, plan) if channel in _READINGS else settled(value)


def _is_concurrent(plan: Plan) -> bool:
    return "node:fan_out" in plan.needs or "node:branches" in plan.needs


def _records(records: Iterable[Json], plan: Plan) -> list[Json]:
    """The records of calls or of spans. Concurrent work may make them in any order."""
    kept = [settled(without(each, _open_keys(plan))) for each in records]
    return sorted(kept, key=fingerprint) if _is_concurrent(plan) else kept


def _open_keys(plan: Plan) -> set[str]:
    keys: set[str] = set()
    if _is_concurrent(plan):
        keys.add("openarmature.node.step")
    # The implementation words a correction's error, and the instruction that stands in for a native schema.
    if "retry:reask" in plan.needs or {"llm:limits", "complete:response_schema"}.issubset(plan.needs):
        keys.update(_CONVERSATION)
    if not reaches(plan.spec_version, "0.119.0"):
        keys.update(("structured_output_path", "openarmature.llm.structured_output.path"))
    return keys


def _only(record: Json, names: Iterable[str]) -> Json:
    return {name: record[name] for name in names if record.get(name) is not None}


# Events


def _node_events(events: list[Json]) -> list[Json]:
    """Concurrent work may interleave in any way, so its events are sorted, and no step counter is compared."""
    kept = [_node_event(event) for event in events]
    if all(event.get("fan_out_index") is None and event.get("branch_name") is None for event in kept):
        return kept
    return sorted(({**event, "step": None} for event in kept), key=fingerprint)


def _node_event(event: Json) -> Json:
    error = {"error": event["error"]["chain"][0]["category"]} if is_error(event.get("error")) else {}
    return _only(event, _NODE_EVENT_FIELDS) | error


def _typed_events(events: list[Json], plan: Plan) -> list[Json]:
    """Those that are no node's, without the types and fields that an implementation adds of its own."""
    typed = (event for event in events if event["type"] in _EVENT_FIELDS and event["type"] != "NodeEvent")
    return _records((_only(event, _EVENT_FIELDS[event["type"]]) for event in typed), plan)


def _observer_events(received: dict[str, list[Json]], plan: Plan) -> Json:
    return {name: _node_events(events) for name, events in sorted(received.items())}


def _collected_events(kept: dict[str, list[Json]], plan: Plan) -> Json:
    return {
        name: _node_events([each for each in events if each["type"] == "NodeEvent"]) + _typed_events(events, plan)
        for name, events in sorted(kept.items())
    }


def _drain(summary: Json, plan: Plan) -> Json:
    """How many events a timeout cuts off depends on the clock."""
    return {"timeout_reached": summary["timeout_reached"], "all_delivered": summary["undelivered_count"] == 0}


def _node_drains(drains: dict[str, Json], plan: Plan) -> Json:
    def drained(drain: Json) -> Json:
        snapshots = {} if drain["summary"]["timeout_reached"] else drain.get("snapshots", {})
        return {"summary": _drain(drain["summary"], plan), "snapshots": _observer_events(snapshots, plan)}

    return {node: drained(drain) for node, drain in sorted(drains.items())}


# Calls


def _requests(requests: list[Json], plan: Plan) -> list[Json]:
    return _records(map(_request, requests), plan)


def _request(request: Json) -> Json:
    """Headers and the body's bytes are the HTTP client's. A wrong key shows as a request without a `reply`."""
    url, body = urlsplit(request["url"]), request["body"]
    query = "&".join(pair for pair in url.query.split("&") if pair.partition("=")[0] != "key")
    match body:
        case {"response_format": {"json_schema": {"name": str()} as named} as wanted}:  # llm-provider §8.1.5
            body = body | {"response_format": wanted | {"json_schema": named | {"name": "<any>"}}}
    return _only(request, ("operation", "method", "reply")) | {"url": url._replace(query=query).geturl(), "body": body}


def _responses(responses: list[Json], plan: Plan) -> list[Json]:
    """How a stream's chunks make up `raw` is open (llm-provider §6)."""
    names = [name for name in _RESPONSE_FIELDS if name != "raw" or "complete:stream" not in plan.needs]
    return _records((_only(each, names) for each in responses), plan)


def _arguments(around: Json, plan: Plan) -> Json:
    """They are the driver's own objects, so it only matters whether the call changed them."""
    return {"changed": around["before"] != around["after"]}


# Telemetry


def _spans(spans: list[Json], plan: Plan) -> list[Json]:
    """In an order that their places in the tree decide, since when a span ends is open."""
    kept = _records(map(_span, spans), plan)
    by_id = {span["span_id"]: span for span in kept}

    def place(span: Json) -> list[str]:
        way = [span]
        while (parent := by_id.get(way[0].get("parent_span_id"))) and parent not in way:
            way.insert(0, parent)
        return [fingerprint(each) for each in way]

    return sorted(kept, key=place)


def _span(span: Json) -> Json:
    attributes = span["attributes"]
    if any(name.endswith(".parent_node_name") for name in attributes):
        attributes = without(attributes, (*_OPTIONAL_ON_WRAPPERS, "openarmature.node.name"))
    elif "openarmature.subgraph.name" in attributes:
        attributes = without(attributes, _OPTIONAL_ON_WRAPPERS)
    return without(span, ("start_time", "end_time")) | {"attributes": attributes}


def _metrics(measurements: list[Json], plan: Plan) -> list[Json]:
    timeless = (each | {"value": None} if each["instrument"].endswith("duration") else each for each in measurements)
    return _records(timeless, plan)


_READINGS: dict[str, Callable[[Json, Plan], Json]] = {
    "state": lambda state, plan: state,
    "events": _typed_events,
    "observer_events": _observer_events,
    "collected_events": _collected_events,
    "drain": _drain,
    "node_drains": _node_drains,
    "wire_requests": _requests,
    "llm_responses": _responses,
    "llm_arguments": _arguments,
    "spans": _spans,
    "metrics": _metrics,
}
