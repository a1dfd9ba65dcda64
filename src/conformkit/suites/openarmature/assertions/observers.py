"""Assertions on node events and on drains (§5.8)."""

from typing import Literal

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.judge import raised
from conformkit.suites.openarmature.judge.assertion import Assertion
from conformkit.suites.openarmature.judge.claims import CLAIMS
from conformkit.suites.openarmature.judge.lists import Ordered
from conformkit.suites.openarmature.judge.match import Matcher
from conformkit.suites.openarmature.judge.query import it
from conformkit.suites.openarmature.judge.records import (
    BOOLEAN,
    INTEGER,
    TEXT,
    ByName,
    Read,
    Record,
    Written,
    any_form,
    plain,
)
from conformkit.suites.openarmature.judge.relations import AT_LEAST
from conformkit.suites.openarmature.judge.sources import channel, given, setup, step
from conformkit.suites.openarmature.judge.states import STATE
from conformkit.suites.openarmature.judge.values import EXACT, VALUE
from conformkit.suites.openarmature.scenario import EXPECTED

events = channel("events")
node_events = events.where(type="NodeEvent").named("node_events")

DESCRIPTOR = Record({"signal_id": TEXT, "metadata": EXACT, "metadata_includes": Read(it["metadata"], VALUE)})

# An event's error is the engine's own, so it is not classified through its causes (proposal 0127 §4.1).
_OWN_CATEGORY = Read(raised.own_category, TEXT)
_ERROR = any_form(_OWN_CATEGORY, Record({"category": _OWN_CATEGORY}), Written(None))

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
NODE_EVENT = Record(NODE_EVENT_FIELDS)

_DRAIN = {
    "timeout_reached": BOOLEAN,
    "undelivered_count": INTEGER,
    "undelivered_count_min": Read(it["undelivered_count"], AT_LEAST),
}


def _first_recorder(observers: list[Json], received: dict[str, Json]) -> Json:
    return received[next(each["name"] for each in observers if each.get("behavior") != "raise")]


recorded_events = given("observers").map(_first_recorder, step["observer_events"]).named("recorded_events")
"""The node events of the case's first recording observer."""

DIRECTIVES = {
    "graph-engine": [
        Assertion(
            "observer_events",
            EXPECTED,
            step,
            any_form(Read(it["observer_events"], ByName(Ordered(NODE_EVENT))), Read(node_events, Ordered(NODE_EVENT))),
            section="5.8",
            help="Every node event that each named observer received, or as a list, that the invocation gave.",
        ),
        Assertion(
            "observer_event_invariants",
            EXPECTED,
            recorded_events,
            CLAIMS,
            section="5.8",
            help="Named claims on the node events that the case's observer recorded.",
        ),
        Assertion(
            "delivery_order",
            EXPECTED,
            channel("deliveries"),
            Ordered(Record({"observer": TEXT, **NODE_EVENT_FIELDS})),
            help="Every delivery of a node event to an observer, in order.",
        ),
        Assertion(
            "empty_phases_raises_at_registration",
            EXPECTED,
            setup["empty_phases_refused"],
            BOOLEAN,
            help="An observer that subscribes to no phase is refused.",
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
            ByName(Read(it["snapshots"], ByName(CLAIMS))),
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
    ]
}
