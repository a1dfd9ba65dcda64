"""Assertions on middleware, and claims on failure isolation (pipeline-utilities §6)."""

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.areas.graphs.checks import error, final_state
from conformkit.suites.openarmature.areas.middleware.channels import CHANNELS
from conformkit.suites.openarmature.areas.observers.checks.assertions import NODE_EVENT, events, node_events
from conformkit.suites.openarmature.judge import raised
from conformkit.suites.openarmature.judge.assertion import Assertion
from conformkit.suites.openarmature.judge.claims import restates
from conformkit.suites.openarmature.judge.lists import Ordered
from conformkit.suites.openarmature.judge.query import it, together
from conformkit.suites.openarmature.judge.records import (
    BOOLEAN,
    INTEGER,
    ONCE_EXACT,
    TEXT,
    Aligned,
    ByName,
    Read,
    Record,
    plain,
)
from conformkit.suites.openarmature.judge.relations import AT_MOST
from conformkit.suites.openarmature.judge.rulebook import Checks, Claims
from conformkit.suites.openarmature.judge.sources import channel, given, given_directives, given_nodes, setup, step
from conformkit.suites.openarmature.judge.states import STATE, DerivedKey, RecordField
from conformkit.suites.openarmature.judge.values import EXACT, VALUE
from conformkit.suites.openarmature.judge.view import Missing
from conformkit.suites.openarmature.scenario import EXPECTED

isolations = events.where(type="FailureIsolatedEvent").named("isolations")
isolation = isolations.only().named("isolation")


def _runs_as_written(written: list[Json], chain: Json) -> Json:
    """A written carrier stands for a run of them, since a placement may add several (pipeline-utilities §6.3)."""
    kept: list[Json] = []
    for link in chain or ():
        is_written = len(kept) < len(written) and written[len(kept)].get("carrier")
        if is_written or not (link["carrier"] and kept and kept[-1]["carrier"]):
            kept.append(link)
    return kept


def _of_the_node(written: Json, completed: list[Json]) -> Json:
    found = [event for event in completed if event["node_name"] == written.get("node_name", event["node_name"])]
    return found[0] if len(found) == 1 else Missing(f"there are {len(found)} such events where one is due")


def _whatever_its_shape(written: Json, entry: Json) -> Json:
    return {} if written == {} and entry is not None else entry


_LINK = Record({**plain("category", "message"), "carrier": BOOLEAN})
_CAUGHT = Record({**plain("category", "message"), "chain": Aligned(_runs_as_written, Ordered(_LINK))})
_ISOLATION = Record(
    {
        "event_name": TEXT,
        "wrapped_node_lineage": Read(it, Record(plain("namespace", "attempt_index", "fan_out_index", "branch_name"))),
        "pre_state": STATE,
        "post_state": EXACT,
        "caught_exception": _CAUGHT,
    }
)
_TRACE_RECORD = Record(
    {"state_in": STATE, "partial_update_returned": ONCE_EXACT, "pre_seen": BOOLEAN, "post_seen": BOOLEAN}
)


_completed = step["outcome"].equals("completed")
_caught = isolation["caught_exception"]
_chain = _caught["chain"]
_failures = _chain.where(carrier=False)
_propagated = step["outcome"].equals("errored") & error["chain"][0]["carrier"]
_no_event = isolations.count().equals(0)
_ran = channel("node_runs").each(together(it["graph"], it["node"]))
_flaky = given_nodes.where(_ran.contains(together(it["graph"], it["node"])) & it["directives"].contains("flaky"))
_flaky_node = given_nodes.where(it["directives"].keys().any(it.matches(r"flaky\w*"))).only()
_mocked = _flaky[0]["directives"]["flaky"]["failure_sequence"][-1]
_fan_out = given_directives("fan_out").only()
_slots = final_state[_fan_out["target_field"]]
_degraded_slots = isolations.nonempty().each(it["post_state"][_fan_out["collect_field"]].otherwise(None))
_failed_attempts = node_events.where(it.is_set("error"))
_branches = given_directives("parallel_branches").only()["branches"].values()
_isolated_callable = _branches.where(it.contains("call") & it.contains("middleware")).only()
_outputs = _branches.only()["outputs"]
_prior = node_events[0]["pre_state"]


def _is_within(part: Json, whole: Json) -> bool:
    return bool(part) and all(whole[key] == value for key, value in part.items())


def _extra_outputs_hold(state: Json, update: Json, outputs: Json) -> bool:
    return all(state[parent] == [update[own]] for parent, own in outputs.items())


def _uncovered_kept(state: Json, prior: Json, outputs: Json, update: Json) -> bool:
    uncovered = [parent for parent, own in outputs.items() if own not in update]
    return bool(uncovered) and all(state[field] == prior[field] for field in uncovered)


def _is_full_jitter(draws_by_attempt: list[list[float]]) -> bool:
    """Each wait is within its limit (§6.1), and the draws reach both the lowest and the highest quarter of that."""
    limits = (min(30, 2**attempt) for attempt in range(len(draws_by_attempt)))
    return bool(draws_by_attempt) and all(
        0 <= min(draws) < limit / 4 and limit * 3 / 4 < max(draws) <= limit
        for draws, limit in zip(draws_by_attempt, limits, strict=True)
    )


_degraded_merged = isolation["post_state"].map(_is_within, final_state)
_kept = final_state.map(_uncovered_kept, _prior, _outputs, isolation["post_state"])


ASSERTIONS = {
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
            node_events.where(phase="completed"),
            Aligned(_of_the_node, NODE_EVENT),
            help="The one `completed` event of the node that it names, or else of the invocation.",
        ),
        Assertion(
            "on_caught_calls",
            EXPECTED,
            channel("caught_errors"),
            Ordered(Record({"message": Read(it["chain"][0]["message"], TEXT)})),
            since="0.120.0",
            help="What each call of an `on_caught: record` hook was given.",
        ),
        Assertion(
            "on_retry_calls",
            EXPECTED,
            channel("retry_notices"),
            Ordered(Record({"attempt_index": INTEGER, "message": TEXT})),
            help="What each call of an `on_retry: record` hook was given.",
        ),
        Assertion(
            "backoff_calls",
            EXPECTED,
            channel("retry_backoffs"),
            Ordered(INTEGER),
            help="The attempt index of each time that a retry with such a hook asked for its backoff.",
        ),
        Assertion(
            "flaky_call_count",
            EXPECTED,
            channel("node_runs").where(graph=_flaky_node["graph"], node=_flaky_node["node"]).count(),
            INTEGER,
            since="0.120.0",
            help="How often the case's one flaky node ran, over all instances and attempts.",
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
    ],
}


STATE_RULES = (
    # The spec leaves the shape of a collected failure to the implementation (pipeline-utilities §9.7).
    RecordField("errors_field", Ordered(Aligned(_whatever_its_shape, VALUE))),
    DerivedKey(r"(\w+)_list_length", Read(it.count(), INTEGER), until="0.120.0"),
)


CLAIMS: Claims = {
    "default_backoff_is_exponential_with_full_jitter": setup["default_backoffs"].map(_is_full_jitter),
    "engine_does_not_see_exception": _completed & isolations.count().at_least(1),
    "engine_sees_degraded_return": _degraded_merged,
    "event_is_distinct_from_node_event": isolation.lacks("phase"),
    "event_name_is_caller_supplied": restates("expected_failure_isolation_event.event_name"),
    "callable_receives_pre_merge_state": channel("degraded_from").only().equals(_prior),
    "callable_return_merges_via_reducer": _degraded_merged,
    "matching_exception_caught": _completed & _caught["category"].equals(_mocked["category"]),
    "non_matching_exception_propagates": _propagated & error.then(raised.origin)["message"].equals(_mocked["message"]),
    "no_event_when_predicate_does_not_match": _no_event,
    "retry_exhausts_before_isolation_catches": (
        _failed_attempts.count().equals(given("middleware")["per_node"].values().only()[-1]["max_attempts"])
        & events.where(it.is_set("error") | it.contains("caught_exception"))[-1].equals(isolation)
    ),
    "on_caught_fires_exactly_once": channel("caught_errors").count().equals(1),
    "on_caught_receives_original_exception": (
        channel("caught_errors").all(~it["chain"][0]["carrier"] & it["chain"][0]["message"].equals(_mocked["message"]))
    ),
    "framework_event_still_emits_with_on_caught": isolations.count().equals(1),
    "degraded_return_reaches_engine_with_on_caught": _degraded_merged,
    "default_predicate_catches_bare_exception": _completed & ~_failures.only().is_set("category"),
    "caught_exception_category_null_for_non_categorized": restates("caught_exception.category", None),
    "caught_exception_message_captures_str_exc": restates("caught_exception.message"),
    "category_resolves_through_node_exception_wrapper": (
        _chain[0]["carrier"] & _caught["category"].equals(_mocked["category"])
    ),
    "category_not_masked_as_node_exception": _caught["category"].differs_from(_chain[0]["category"]),
    "contribution_is_the_degraded_update": _slots.equals(_degraded_slots),
    "extra_outputs_read_by_subgraph_field_name": (
        final_state.map(_extra_outputs_hold, isolation["post_state"], _fan_out["extra_outputs"])
    ),
    "omitted_collect_field_yields_null_slot": _slots.all(it.equals(None)),
    "degrade_path_does_not_raise": _completed & isolations.count().at_least(1),
    "uncovered_projected_field_skipped": _kept,
    "parent_keeps_prior_value": _kept,
    "derived_category_is_outermost_non_carrier_with_category": (
        _caught["category"].equals(_failures.where(it.is_set("category"))[0]["category"])
    ),
    "chain_includes_carrier_and_originating": _chain[0]["carrier"] & _chain[-1]["message"].equals(_mocked["message"]),
    "node_level_chain_is_single_non_carrier_link": _chain.each("carrier").equals([False]),
    "uncategorized_cause_yields_null_derived_category": restates("caught_exception.category", None),
    "chain_has_two_non_carrier_links": _failures.count().equals(2),
    "strict_reducer_null_slot_raises": error.then(raised.category).equals("reducer_error"),
    "degrade_does_not_suppress_reducer_error": (
        isolations.count().at_least(1) & error.then(raised.category).equals("reducer_error")
    ),
    "catch_matches_through_node_exception_carrier": (
        _chain[0]["carrier"] & _fan_out["instance_middleware"][0]["catch"].contains(_caught["category"])
    ),
    "catch_non_matching_propagates": _propagated & error.then(raised.category).equals(_mocked["category"]),
    "no_event_when_catch_does_not_match": _no_event,
    "callable_branch_failure_isolated_and_degraded": (
        isolation["event_name"].equals(_isolated_callable["middleware"][0]["event_name"]) & _degraded_merged
    ),
}


CHECKS = Checks(
    channels=CHANNELS, assertions=ASSERTIONS, claims={"pipeline-utilities": CLAIMS}, state_rules=STATE_RULES
)
