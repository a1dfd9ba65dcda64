"""Assertions and claims on loading, saving and migrating sessions, and on where a session's id shows."""

from conformkit.runner.driver import Json
from conformkit.runner.versions import Dated
from conformkit.suites.openarmature.areas.graphs.checks import error, final_state
from conformkit.suites.openarmature.areas.graphs.directives import INVOKING
from conformkit.suites.openarmature.areas.observers.checks.assertions import node_events
from conformkit.suites.openarmature.areas.sessions.channels import CHANNELS
from conformkit.suites.openarmature.areas.telemetry.checks.logs import log_records
from conformkit.suites.openarmature.judge import raised
from conformkit.suites.openarmature.judge.assertion import Assertion
from conformkit.suites.openarmature.judge.lists import Each, Ordered, Unordered
from conformkit.suites.openarmature.judge.query import Query, it, together
from conformkit.suites.openarmature.judge.records import (
    BOOLEAN,
    INTEGER,
    TEXT,
    Aligned,
    ByName,
    Param,
    Read,
    Record,
    Written,
    any_form,
)
from conformkit.suites.openarmature.judge.relations import CONTAINS, LACKS
from conformkit.suites.openarmature.judge.rulebook import Checks, Claims
from conformkit.suites.openarmature.judge.sources import channel, first, given, last, param, setup, step, steps
from conformkit.suites.openarmature.judge.spans import attribute, spans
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
    {"state": STATE, "schema_version": TEXT, "excludes_fields": Read(it["state"], Each(Written(str, LACKS)))},
    dates={"excludes_fields": Dated(until="0.120.0", replacement="the whole `state`")},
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


def _with_unsaved(named: dict[str, Json], stored: dict[str, Json]) -> dict[str, Json]:
    return {**dict.fromkeys(named), **stored}


def _picked(state: Json, fields: list[str]) -> Json:
    return {name: state[name] for name in fields}


def _stored_state(of: Query) -> Query:
    return of["stored_sessions"].values().only()


def _entry_state(of: Query) -> Query:
    return of["node_runs"][0]["state"]


_first_saved = records(first, "save")[-1]["state"]
_kept = given("session_state")["fields"]
_migrations = channel("session_migrations")
_requested_save = saves.where(it.is_set("requested_by"))[-1]["record"]

_declared_fields = given("subgraphs")[it["graph"]]["state"]["fields"]
_has_declared_fields = it["state"].keys().sorted().equals(_declared_fields.keys().sorted())
# A field of the session may be in a subgraph's state only if the subgraph declares it too.
_session_fields = records(first, "load")[0]["state"].keys()
_lacks_session_fields = it["state"].map(
    lambda state, session, declared: not (state.keys() & session) - declared.keys(),
    _session_fields,
    _declared_fields,
    name="lacks_undeclared",
)
_instance_runs = inner_runs.where(it.is_set("fan_out_index"))
_one_load_and_one_save = operations.each("operation").equals(["load", "save"])


_SESSION_ID = attribute("openarmature.session_id")


ASSERTIONS = {
    "sessions": [
        Assertion(
            "expected_final_state",
            INVOKING,
            final_state,
            STATE,
            until="0.120.0",
            replacement="`final_state` under `expected`",
            help="As `final_state` under `expected`.",
        ),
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
            until="0.120.0",
            replacement="`entry_state` under `expected`",
            help="The field `scratch`, as the first node received it.",
        ),
        Assertion(
            "store_after",
            EXPECTED,
            step["stored_sessions"],
            _STORE_AFTER,
            until="0.120.0",
            help="What the store then holds.",
        ),
        Assertion(
            "store_after",
            EXPECTED,
            step["stored_sessions"],
            Aligned(_with_unsaved, ByName(any_form(_SAVED, Written(None)))),
            since="0.120.0",
            help="What the store then holds for each session id, or null if it has no record.",
        ),
        Assertion(
            "entry_state",
            EXPECTED,
            step["node_runs"][0]["state"],
            STATE,
            since="0.120.0",
            help="The state that the first node received, with the session merged in.",
        ),
        Assertion(
            "listed_sessions",
            EXPECTED,
            step["stored_sessions"].keys(),
            Unordered(TEXT),
            help="The sessions that the store lists afterwards.",
        ),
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
            section="5.6",
            lifted="0.120.0",
            help="The session migrations that ran, each as `from->to`.",
        ),
        Assertion("inner_pre_state", EXPECTED, inner_runs[0]["state"], STATE, help="The subgraph's first state."),
        Assertion(
            "instance_pre_states", EXPECTED, instance_states, Ordered(STATE), help="Each instance's first state."
        ),
    ],
    "harness": [
        Assertion(
            "session_store_load_calls",
            EXPECTED,
            loads.count(),
            INTEGER,
            section="5.6",
            lifted="0.120.0",
            help="How often a session was loaded.",
        ),
        Assertion(
            "session_store_save_calls",
            EXPECTED,
            saves.count(),
            INTEGER,
            section="5.6",
            lifted="0.120.0",
            help="How often a session was saved.",
        ),
    ],
}


CLAIMS: Claims = {
    "second_invoke_loads_first_invoke_state": _entry_state(steps[1]).equals(_first_saved),
    "saved_record_overwrites_prior": _stored_state(last).equals(records(last, "save")[-1])
    & _stored_state(last).differs_from(_stored_state(first)),
    "scratch_field_never_persisted": saves.all(it["record"]["state"].keys().all(_kept.contains(it))),
    "projected_field_persists_across_invokes": _entry_state(last)
    .map(_picked, _kept)
    .equals(first["state"].map(_picked, _kept)),
    "mid_invoke_save_survives_subsequent_crash": last["outcome"].equals("errored")
    & _stored_state(last).equals(_requested_save),
    "single_migration_invocation": _migrations.count().equals(1),
    "migration_runs_before_projection_merge": _entry_state(first).equals(_migrations[-1]["returned"]),
    "node_never_invoked": channel("node_runs").count().equals(0),
    "no_invoke_attempted": setup.contains("compile_error") & steps.all(it.lacks("invocation_id")),
    "error_category_not": Read(together(error.then(raised.category)), Each(Written(str, LACKS))),
    "subgraph_state_fields_match_subgraph_schema": inner_runs.all(_has_declared_fields),
    "subgraph_does_not_see_session_state_directly": inner_runs.all(_lacks_session_fields),
    "no_inner_session_load_or_save": _one_load_and_one_save,
    "fan_out_instance_state_fields_match_subgraph_schema": _instance_runs.all(_has_declared_fields),
    "fan_out_instances_do_not_see_session_state_directly": _instance_runs.all(_lacks_session_fields),
    "no_per_instance_session_load_or_save": _one_load_and_one_save,
    "session_id_uniform_across_span_tree": spans.each(_SESSION_ID).agreed(),
    "all_logs_carry_session_id": log_records.each(_SESSION_ID).agreed(),
    "node_event_does_not_carry_session_id_field": node_events.all(it.lacks("session_id")),
}


CHECKS = Checks(channels=CHANNELS, assertions=ASSERTIONS, claims={"sessions": CLAIMS})
