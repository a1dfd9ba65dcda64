"""Claims on loading, saving and migrating sessions, and on what subgraphs see of them."""

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.assertions.outcomes import error
from conformkit.suites.openarmature.assertions.sessions import inner_runs, operations, records, saves
from conformkit.suites.openarmature.judge import raised
from conformkit.suites.openarmature.judge.claims import Claim
from conformkit.suites.openarmature.judge.lists import Each
from conformkit.suites.openarmature.judge.query import Query, it, together
from conformkit.suites.openarmature.judge.records import Read, Written
from conformkit.suites.openarmature.judge.relations import LACKS
from conformkit.suites.openarmature.judge.sources import channel, first, given, last, setup, steps


def _picked(state: Json, fields: list[str]) -> Json:
    return {name: state[name] for name in fields}


def _stored(of: Query) -> Query:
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

CLAIMS: dict[str, Claim] = {
    "second_invoke_loads_first_invoke_state": _entry_state(steps[1]).equals(_first_saved),
    "saved_record_overwrites_prior": _stored(last).equals(records(last, "save")[-1])
    & _stored(last).differs_from(_stored(first)),
    "scratch_field_never_persisted": saves.all(it["record"]["state"].keys().all(_kept.contains(it))),
    "projected_field_persists_across_invokes": _entry_state(last)
    .map(_picked, _kept)
    .equals(first["state"].map(_picked, _kept)),
    "mid_invoke_save_survives_subsequent_crash": last["outcome"].equals("errored")
    & _stored(last).equals(_requested_save),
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
}
