"""Assertions on what was loaded from a session store, and saved to it (§5.6)."""

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.assertions.outcomes import final_state
from conformkit.suites.openarmature.inputs.cases import INVOKING
from conformkit.suites.openarmature.judge.assertion import Assertion
from conformkit.suites.openarmature.judge.lists import Each, Ordered
from conformkit.suites.openarmature.judge.query import Query, it, together
from conformkit.suites.openarmature.judge.records import BOOLEAN, INTEGER, TEXT, Param, Read, Record, Written, any_form
from conformkit.suites.openarmature.judge.relations import CONTAINS, LACKS
from conformkit.suites.openarmature.judge.sources import channel, given, param, step
from conformkit.suites.openarmature.judge.states import STATE
from conformkit.suites.openarmature.scenario import EXPECTED

operations = channel("session_operations")
loads = operations.where(operation="load").named("loads")
saves = operations.where(operation="save").named("saves")
inner_runs = channel("node_runs").where(it.is_set("graph")).named("inner_runs")


def records(of: Query, operation: str) -> Query:
    """The records that one step loaded or saved."""
    return of["session_operations"].where(operation=operation).each("record")


def _first_state_of_each_instance(runs: list[Json]) -> list[Json]:
    states = {run["fan_out_index"]: run["state"] for run in reversed(runs) if run["fan_out_index"] is not None}
    return [states[index] for index in sorted(states)]


instance_states = inner_runs.map(_first_state_of_each_instance).named("instance_states")

_SAVED = Record(
    {"state": STATE, "schema_version": TEXT, "excludes_fields": Read(it["state"], Each(Written(str, LACKS)))}
)
_stored = it[param("load_returns_for_session_id")]
_STORE_AFTER = Record(
    {
        # Only the case's own session is eligible, since the store would lack any misspelt id too.
        "load_returns_none_for_session_id": Read(
            together(given("session_id")).map(lambda ids, held: [i for i in ids if i not in held], it, name="unsaved"),
            Written(str, CONTAINS),
        ),
        "load_returns_for_session_id": Param(str, among=it.keys()),
        "loaded_state": Read(_stored["state"], STATE),
        "loaded_schema_version": Read(_stored["schema_version"], TEXT),
    }
)
_BESIDE_OR_IN_EXPECTED = (*INVOKING, EXPECTED)

DIRECTIVES = {
    "sessions": [
        Assertion("expected_final_state", INVOKING, final_state, STATE, help="As `final_state` under `expected`."),
        Assertion(
            "loaded_session_state",
            _BESIDE_OR_IN_EXPECTED,
            records(step, "load")[0].map(lambda record: record and record["state"], name="state"),
            any_form(STATE, Written(None)),
            section="5.6",
            help="The state that the store returned when the invocation began, or null if it had none.",
        ),
        Assertion(
            "saved_session_assertions",
            _BESIDE_OR_IN_EXPECTED,
            records(step, "save")[-1],
            _SAVED,
            section="5.6",
            help="The last record that the invocation saved.",
        ),
        Assertion(
            "loaded_invoke_state_for_scratch",
            INVOKING,
            step["node_runs"][0]["state"]["scratch"],
            help="The field `scratch`, as the first node received it.",
        ),
        Assertion("store_after", EXPECTED, step["stored_sessions"], _STORE_AFTER, help="What the store then holds."),
        Assertion("no_session_load", EXPECTED, loads.count().equals(0), BOOLEAN, help="No session was loaded."),
        Assertion("no_session_save", EXPECTED, saves.count().equals(0), BOOLEAN, help="No session was saved."),
        Assertion("store_untouched", EXPECTED, operations.count().equals(0), BOOLEAN, help="The store was not called."),
        Assertion(
            "no_auto_save_on_end",
            EXPECTED,
            saves.where(requested_by=None).count().equals(0),
            BOOLEAN,
            help="There was no save but those that nodes requested.",
        ),
        Assertion(
            "migrations_run",
            EXPECTED,
            channel("session_migrations").each(it.map("{0[from_version]}->{0[to_version]}".format, name="versions")),
            Ordered(TEXT),
            help="The session migrations that ran, each as `from->to`.",
        ),
        Assertion("inner_pre_state", EXPECTED, inner_runs[0]["state"], STATE, help="The subgraph's first state."),
        Assertion(
            "instance_pre_states", EXPECTED, instance_states, Ordered(STATE), help="Each instance's first state."
        ),
    ],
    "harness": [
        Assertion("session_store_load_calls", EXPECTED, loads.count(), INTEGER, help="How often a session was loaded."),
        Assertion("session_store_save_calls", EXPECTED, saves.count(), INTEGER, help="How often a session was saved."),
    ],
}
