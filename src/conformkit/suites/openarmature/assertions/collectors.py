"""Assertions on typed events (§5.5)."""

from typing import Any

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.assertions.observers import node_events
from conformkit.suites.openarmature.inputs.collectors import EventType
from conformkit.suites.openarmature.judge import raised
from conformkit.suites.openarmature.judge.assertion import Assertion
from conformkit.suites.openarmature.judge.lists import Each, Every, Ordered, Some, Subsequence
from conformkit.suites.openarmature.judge.query import it
from conformkit.suites.openarmature.judge.records import INTEGER, REMARK, TEXT, ByName, Param, Read, Record, Written
from conformkit.suites.openarmature.judge.relations import CONTAINS, LACKS
from conformkit.suites.openarmature.judge.sources import param, scoped
from conformkit.suites.openarmature.judge.values import VALUE, VERBATIM, Data
from conformkit.suites.openarmature.judge.view import same
from conformkit.suites.openarmature.scenario import EXPECTED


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

# Data, and not a Record: under §5.5 a written null matches only a field that is present and null.
_FIELDS = Written(dict[str, Any], VALUE)
_TYPED_FIELDS = Written(dict[str, Any], Data(keys={**VERBATIM, "event_type": Read(it["type"])}))

_types = it.each("type")
_of_type = it.where(type=param("event_type"))

_EVENT = Record(
    {
        "event_type": Read(it["type"], Written(EventType)),
        "fields": Read(it, _FIELDS),
        "fields_absent_keys": Read(it, ByName(Each(Written(str, LACKS)))),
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
    }
)

_completed = it.where(node_name=param("node_name"), phase="completed").only()
_FAILED_NODE = Record(
    {
        "node_name": Param(str, among=it.each("node_name")),
        "error_category": Read(_completed["error"].then(raised.category), TEXT),
    },
    required=("node_name", "error_category"),
)

DIRECTIVES = {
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
            help="The node's one `completed` event holds an error that classifies to this category.",
        ),
    ],
}
