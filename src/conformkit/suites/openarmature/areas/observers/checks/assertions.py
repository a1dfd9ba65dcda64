"""Assertions on node events, typed events and drains (§5.5, §5.8)."""

from typing import Any, Literal

from conformkit.runner.driver import Json
from conformkit.runner.versions import Dated
from conformkit.suites.openarmature.areas.observers.channels import CHANNELS
from conformkit.suites.openarmature.areas.observers.directives import EventType
from conformkit.suites.openarmature.judge import raised
from conformkit.suites.openarmature.judge.assertion import Assertion
from conformkit.suites.openarmature.judge.claims import NAMED_CLAIMS
from conformkit.suites.openarmature.judge.lists import Each, Every, Ordered, Some, Subsequence, Unordered
from conformkit.suites.openarmature.judge.match import Matcher
from conformkit.suites.openarmature.judge.query import it
from conformkit.suites.openarmature.judge.records import (
    BOOLEAN,
    INTEGER,
    REMARK,
    TEXT,
    ByName,
    Param,
    Read,
    Record,
    Written,
    any_form,
    plain,
    retired,
)
from conformkit.suites.openarmature.judge.relations import AT_LEAST, CONTAINS, LACKS
from conformkit.suites.openarmature.judge.rulebook import Checks
from conformkit.suites.openarmature.judge.sources import channel, given, param, scoped, setup, step
from conformkit.suites.openarmature.judge.states import STATE
from conformkit.suites.openarmature.judge.values import EXACT, VALUE, VERBATIM, Data
from conformkit.suites.openarmature.judge.view import same
from conformkit.suites.openarmature.scenario import EXPECTED

events = channel("events")
node_events = events.where(type="NodeEvent").named("node_events")

DESCRIPTOR = Record({"signal_id": TEXT, "metadata": EXACT, "metadata_includes": Read(it["metadata"], VALUE)})

# An event's error is the engine's own, so it is not classified through its causes (proposal 0127 §4.1).
_OWN_CATEGORY = Read(raised.own_category, TEXT)
_ERROR = any_form(
    Record({"category": _OWN_CATEGORY}),
    retired("An event's `error` as a bare category", _OWN_CATEGORY, "0.120.0", "`error: {category: ...}`"),
    Written(None),
)

NODE_EVENT_FIELDS: dict[str, Matcher] = {
    "phase": Written(Literal["started", "completed", "suspended"]),
    "step": INTEGER,
    "node_name": TEXT,
    "namespace": Ordered(TEXT),
    "attempt_index": INTEGER,
    "pre_state": STATE,
    "post_state": any_form(STATE, Written(None)),
    "parent_states": Ordered(STATE),
    "descriptor": any_form(DESCRIPTOR, Written(None)),
    "error": _ERROR,
    "error_absent": Read(~it.is_set("error"), BOOLEAN),
    "error_category": Read(it["error"].then(raised.category), TEXT),
    **plain("fan_out_index", "branch_name", "fan_out_index_chain", "branch_name_chain"),
    **plain("fan_out_config", "parallel_branches_config"),
}
_RETIRED_FIELDS = {"error_absent": Dated(until="0.120.0", replacement="`absent_keys: [error]`")}
NODE_EVENT = Record(NODE_EVENT_FIELDS, dates=_RETIRED_FIELDS)
_UNNAMED_EVENTS = retired(
    "`observer_events` as a list", Read(node_events, Ordered(NODE_EVENT)), "0.120.0", "it under an observer's name"
)

_DRAIN = {
    "timeout_reached": BOOLEAN,
    "undelivered_count": INTEGER,
    "undelivered_count_min": Read(it["undelivered_count"], AT_LEAST),
}


def _first_recorder(observers: list[Json], received: dict[str, Json]) -> Json:
    return received[next(each["name"] for each in observers if each.get("behavior") != "raise")]


recorded_events = given("observers").map(_first_recorder, step["observer_events"]).named("recorded_events")
"""The node events of the case's first recording observer."""


def _joined(steps: list[dict[str, list[Json]]]) -> dict[str, list[Json]]:
    return {name: [event for step in steps for event in step[name]] for name in steps[0]}


def _types_seen_once(types: list[str]) -> list[str]:
    return [name for name in types if types.count(name) == 1]


def _projected(event: Json, fields: dict[str, Json]) -> dict[str, Json]:
    return {name: event[name] for name in fields if name in event}


def _passes(event: Json, fields: dict[str, Json]) -> bool:
    return same(_projected(event, fields), fields)


collected = scoped.each("collected_events").map(_joined).named("collected")
"""Each collector's events, over the steps in scope."""

# Data, and not a Record: before v0.120.0 a written null matches only a field that is present and null (§5.5).
_FIELDS = Written(dict[str, Any], VALUE)
_TYPED_FIELDS = Written(dict[str, Any], Data(keys={**VERBATIM, "event_type": Read(it["type"])}))

_ABSENT = Each(Written(str, LACKS))

_ABSENT_BY_FIELD = retired(
    "`fields_absent_keys` as a mapping", ByName(_ABSENT), "0.120.0", "`<field>_absent_keys` inside `fields`"
)
_types = it.each("type")
_of_type = it.where(type=param("event_type"))

_EVENT = Record(
    {
        "event_type": Read(it["type"], Written(EventType)),
        "fields": Read(it, _FIELDS),
        "fields_absent_keys": Read(it.without_nulls(), any_form(_ABSENT, _ABSENT_BY_FIELD)),
    },
    required=("event_type",),
)
_COUNT = Record(
    {"event_type": Param(EventType), "count": Read(_of_type.count(), INTEGER)}, required=("event_type", "count")
)
_IN_ORDER = Record(
    {"event_type": Param(EventType), "events": Read(_of_type, Ordered(_FIELDS))}, required=("event_type", "events")
)
_COVER = Record(
    {
        "field": Param(str, among=it.each(it.keys()).flatten().distinct()),
        "values": Read(it.where(it.contains(param("field"))).each(it[param("field")]), Each(CONTAINS)),
    },
    required=("field", "values"),
)
_RELATIVE_ORDER = Record(
    {
        "filter": Param(dict[str, Any], among=it.each(it.map(_projected, param("filter")))),
        "expected_order": Read(it.where(it.map(_passes, param("filter"))), Subsequence(_TYPED_FIELDS)),
    },
    required=("filter", "expected_order"),
)

_COLLECTOR = Record(
    {
        "contains_event": Read(it, Some(_EVENT)),
        "contains_event_of_type": Read(_types, Written(EventType, CONTAINS)),
        "contains_exactly_one_event_of_type": Read(_types.map(_types_seen_once), Written(EventType, CONTAINS)),
        "does_not_contain_event_of_type": Read(_types, Written(EventType, LACKS)),
        "event_count": Read(it, _COUNT),
        "event_counts": Read(it, Each(_COUNT)),
        "contains_exactly_n_events_of_type": Read(it, _COUNT),
        "contains_events_in_order": Read(it, _IN_ORDER),
        "every_captured_event_has": Read(it, Every(_FIELDS)),
        "captured_event_field_values_cover": Read(it, _COVER),
        "relative_order_of_events_matching": Read(it, _RELATIVE_ORDER),
        "sentinel_node_event_emission_is_impl_defined": REMARK,
    },
    dates={
        "contains_exactly_n_events_of_type": Dated(until="0.120.0", replacement="`event_count`"),
        "does_not_contain_event_of_type": Dated(until="0.120.0", replacement="`event_count` with `count: 0`"),
    },
)

_completed = it.where(node_name=param("node_name"), phase="completed").only()
_FAILED_NODE = Record(
    {
        "node_name": Param(str, among=it.each("node_name")),
        "error_category": Read(_completed["error"].then(raised.category), TEXT),
    },
    required=("node_name", "error_category"),
)


ASSERTIONS = {
    "graph-engine": [
        Assertion(
            "observer_events",
            EXPECTED,
            step,
            any_form(Read(it["observer_events"], ByName(Ordered(NODE_EVENT))), _UNNAMED_EVENTS),
            section="5.8",
            help="Every node event that each named observer received.",
        ),
        Assertion(
            "observer_event_invariants",
            EXPECTED,
            recorded_events,
            NAMED_CLAIMS,
            section="5.8",
            help="Named claims on the node events that the case's observer recorded.",
        ),
        Assertion(
            "delivery_order",
            EXPECTED,
            channel("deliveries"),
            Ordered(Record({"observer": TEXT, **NODE_EVENT_FIELDS}, dates=_RETIRED_FIELDS)),
            section="5.8",
            lifted="0.120.0",
            help="Every delivery of a node event to an observer, in order.",
        ),
        Assertion(
            "empty_phases_raises_at_registration",
            EXPECTED,
            setup["empty_phases_refused"],
            BOOLEAN,
            help="An observer that subscribes to no phase is refused.",
        ),
        Assertion(
            "timeouts_refused",
            EXPECTED,
            step["timeouts_refused"],
            ByName(Unordered(TEXT)),
            help="The timeouts of `try_invalid_timeouts` that each drain refused.",
        ),
        Assertion(
            "states_changed",
            EXPECTED,
            step["states_changed"],
            ByName(BOOLEAN),
            help="Whether the `mutating_observer` could change each of an event's states.",
        ),
        Assertion("drain_summary", EXPECTED, step["drain"], Record(_DRAIN), section="5.8", help="The drain's result."),
        Assertion(
            "node_drain_summaries",
            EXPECTED,
            step["node_drains"],
            ByName(Read(it["summary"], Record(_DRAIN))),
            section="5.8",
            help="The result of each node's `invoke_drain_events_for`.",
        ),
        Assertion(
            "node_accumulator_snapshots",
            EXPECTED,
            step["node_drains"],
            ByName(Read(it["snapshots"], ByName(Ordered(NODE_EVENT)))),
            section="5.8",
            help="What an observer had accumulated when each node's drain returned.",
        ),
        Assertion(
            "node_accumulator_snapshot_invariants",
            EXPECTED,
            step["node_drains"],
            ByName(Read(it["snapshots"], ByName(NAMED_CLAIMS))),
            section="5.8",
            help="Named claims on what an observer had accumulated when each node's drain returned.",
        ),
        Assertion(
            "final_accumulator_state",
            EXPECTED,
            step["observer_events"],
            ByName(Ordered(NODE_EVENT)),
            section="5.8",
            help="What an observer had accumulated once all events were delivered.",
        ),
    ],
    "retrieval-provider": [
        Assertion(
            "observers",
            EXPECTED,
            collected,
            ByName(_COLLECTOR),
            section="5.5",
            help="What each of `typed_observers` kept: `contains_event`, counts and order.",
        ),
    ],
    "observability": [
        Assertion(
            "node_completed_event_carries_error",
            EXPECTED,
            node_events,
            _FAILED_NODE,
            reads_error=True,
            section="5.5",
            lifted="0.120.0",
            help="The node's one `completed` event holds an error that classifies to this category.",
        ),
    ],
}


CHECKS = Checks(channels=CHANNELS, assertions=ASSERTIONS)
