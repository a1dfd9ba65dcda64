"""Assertions on middleware, fan-outs and parallel branches."""

from conformkit.suites.openarmature.assertions.observers import NODE_EVENT, events, node_events
from conformkit.suites.openarmature.judge.assertion import Assertion
from conformkit.suites.openarmature.judge.lists import Ordered
from conformkit.suites.openarmature.judge.query import it
from conformkit.suites.openarmature.judge.records import BOOLEAN, INTEGER, TEXT, ByName, Read, Record, plain
from conformkit.suites.openarmature.judge.relations import AT_MOST
from conformkit.suites.openarmature.judge.sources import channel, step
from conformkit.suites.openarmature.judge.states import STATE, DerivedKey, RecordField
from conformkit.suites.openarmature.judge.values import EXACT, VALUE
from conformkit.suites.openarmature.scenario import EXPECTED

isolations = events.where(type="FailureIsolatedEvent").named("isolations")
isolation = isolations.only().named("isolation")

_CAUGHT = Record(
    {**plain("category", "message"), "chain": Ordered(Record({**plain("category", "message"), "carrier": BOOLEAN}))}
)
_ISOLATION = Record(
    {
        "event_name": TEXT,
        "wrapped_node_lineage": Read(it, Record(plain("namespace", "attempt_index", "fan_out_index", "branch_name"))),
        "pre_state": STATE,
        "post_state": EXACT,
        "caught_exception": _CAUGHT,
    }
)
_TRACE_RECORD = Record({"state_in": STATE, "partial_update_returned": EXACT, "pre_seen": BOOLEAN, "post_seen": BOOLEAN})

STATE_RULES = [
    # The spec leaves the shape of a collected failure to the implementation (pipeline-utilities §9.7).
    RecordField("errors_field", VALUE),
    DerivedKey(r"(\w+)_list_length", Read(it.count(), INTEGER)),
]

DIRECTIVES = {
    "pipeline-utilities": [
        Assertion(
            "trace_records",
            EXPECTED,
            step["trace_records"],
            ByName(Ordered(_TRACE_RECORD)),
            help="Each pass through each named `trace_recorder`.",
        ),
        Assertion(
            "timing_records",
            EXPECTED,
            channel("timing_records"),
            Ordered(Record(plain("node_name", "duration_ms", "outcome", "exception_category"))),
            help="Every record that timing middleware reported.",
        ),
        Assertion(
            "expected_observer_event",
            EXPECTED,
            node_events.where(phase="completed").only(),
            NODE_EVENT,
            help="The invocation's one `completed` event.",
        ),
        Assertion("expected_attempt_events", EXPECTED, node_events, Ordered(NODE_EVENT), help="Every node event."),
        Assertion(
            "expected_failure_isolation_event",
            EXPECTED,
            isolation,
            _ISOLATION,
            help="The one event that failure isolation gave.",
        ),
        Assertion(
            "caught_exception",
            EXPECTED,
            isolation["caught_exception"],
            _CAUGHT,
            section="5.8",
            help="The isolated failure's cause chain, link by link, and the category and message derived from it.",
        ),
        Assertion(
            "no_failure_isolation_event",
            EXPECTED,
            isolations.count().equals(0),
            BOOLEAN,
            help="No failure was isolated.",
        ),
        Assertion(
            "concurrency_invariant",
            EXPECTED,
            channel("node_runs").each("in_flight").map(max),
            Record({"max_in_flight": Read(it, AT_MOST)}),
            help="A bound on how many runs of one node overlapped.",
        ),
    ]
}
