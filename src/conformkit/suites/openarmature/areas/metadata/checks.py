"""Assertions and claims on the invocation metadata and on queryable observers (observability §3.4, §9)."""

from typing import Literal

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.areas.graphs.checks import error, final_state
from conformkit.suites.openarmature.areas.metadata.channels import CHANNELS
from conformkit.suites.openarmature.areas.observers.channels import Event
from conformkit.suites.openarmature.areas.observers.checks.assertions import events, node_events
from conformkit.suites.openarmature.judge.assertion import Assertion
from conformkit.suites.openarmature.judge.claims import NAMED_CLAIMS
from conformkit.suites.openarmature.judge.lists import Unordered
from conformkit.suites.openarmature.judge.query import it, together
from conformkit.suites.openarmature.judge.records import BOOLEAN, ByName, Read, Record, Written
from conformkit.suites.openarmature.judge.rulebook import Checks, Claims
from conformkit.suites.openarmature.judge.sources import (
    channel,
    first,
    given,
    given_directives,
    param,
    scoped,
    step,
    steps,
)
from conformkit.suites.openarmature.judge.spans import spans
from conformkit.suites.openarmature.judge.values import EXACT
from conformkit.suites.openarmature.judge.view import same
from conformkit.suites.openarmature.scenario import EXPECTED

_INVALID_ARGUMENT = ("ValueError", "RangeError")


def _refuses(raised: Json, metadata: Json) -> bool:
    """The error's type is each language's own (§3.4), so one that the spec does not name must say what it is about."""
    texts = [f"{link['type']} {link['message']}" for link in raised["chain"] if not link["carrier"]]
    names_it = any("metadata" in text.lower() or any(key and key in text for key in metadata) for text in texts)
    return names_it or any(link["type"] in _INVALID_ARGUMENT for link in raised["chain"])


_raised_in_a_node = error["chain"].any(it["carrier"])
_before_any_work = ~_raised_in_a_node & channel("node_runs").equals([]) & events.equals([])
_added_attributes = (
    given_directives("augment_metadata")[-1].keys().each(it.map("openarmature.user.{}".format, name="as_attribute"))
)
_attribute_keys = spans.nonempty().each(it["attributes"].keys()).flatten()


def _kind(returned: Json) -> str:
    return "mutable_mapping" if returned["mutable"] else "immutable_mapping"


def _exception(record: Json) -> Json:
    return None if record["outcome"] == "completed" else record["error"]["chain"][0]["type"]


def _by_name(records: list[Json], names: list[str | None]) -> dict[str, Json]:
    return {name: record for name, record in zip(names, records, strict=True) if name is not None}


_RESULT = Record(
    {
        "value": Read(it["direct_call_result"]["value"], EXACT),
        "type": Read(it["direct_call_result"].map(_kind), Written(Literal["immutable_mapping", "mutable_mapping"])),
        "exception": Read(it.map(_exception), Written(None)),
    }
)


def _due_in_instances(fan_out: Json, state: Json, baseline: Json) -> list[Json]:
    """The metadata that each instance should read: the caller's, and what it adds from its own item."""
    sources = fan_out["augment_metadata_from_field"]
    return [baseline | {key: item[name] for key, name in sources.items()} for item in state[fan_out["items_field"]]]


def _events_before_body(events: list[Event], node: str) -> int:
    """How many node events can have been sent when the node's body runs: those up to its own `started`."""
    return [event["node_name"] for event in events].index(node) + 1


def _static_path(edges: list[Json], entry: str) -> list[str]:
    """The nodes that a graph of static edges runs, in order."""
    following = {edge["from"]: edge["to"] for edge in edges}
    path = [entry]
    while following[path[-1]] not in ("END", *path):
        path.append(following[path[-1]])
    return path


_fan_out = given_directives("fan_out").only()
_in_outermost_graph = given("nodes").contains(it["node"])
_outer_read = channel("metadata_reads").where(_in_outermost_graph).only()["value"]
_inner_reads = channel("metadata_reads").where(~_in_outermost_graph).each("value")
_due_inside = _fan_out.map(_due_in_instances, given("initial_state"), given("caller_metadata"))
_instance_keys = _fan_out["augment_metadata_from_field"].keys()
_direct = step["direct_call_result"]

_query = channel("observer_queries").only()
# A read may come before any delivery (§9.2), so an empty snapshot is right only if the events did come in the end.
_was_written_to = node_events.each("node_name").contains(_query["node"])
_read_into = given_directives("capture_queryable_observer_read_into").only()["state_field"]

# These take a step as their `it`.
_bucket = it["state"][_read_into].values().flatten()
_bucket_owners = _bucket.each("invocation_id").distinct()
_bucket_reads = it["observer_queries"].where(method="get_bucket_for_current_invocation").each("value")


def _has_entries(metadata: Json, entries: Json) -> bool:
    return bool(entries) and all(key in metadata and same(metadata[key], value) for key, value in entries.items())


_reads = channel("metadata_reads")
_values = _reads.each("value")
_writes = given_directives("augment_metadata")
_has_baseline = _values.all(it.map(_has_entries, given("caller_metadata")))
_sees_the_write = _values.only().map(_has_entries, _writes.only())


ASSERTIONS = {
    "observability": [
        Assertion(
            "invoke_rejects_at_api_boundary",
            EXPECTED,
            error.map(_refuses, given("caller_metadata").otherwise({})) & _before_any_work,
            BOOLEAN,
            reads_error=True,
            help="`invoke` refuses the metadata before any node runs or any event is sent.",
        ),
        Assertion(
            "augment_rejects_at_call_site",
            EXPECTED,
            _raised_in_a_node
            & error.map(_refuses, given_directives("augment_metadata")[-1])
            & _added_attributes.none(_attribute_keys.contains(it)),
            BOOLEAN,
            reads_error=True,
            help="`augment_metadata` raises inside its node, and none of its keys reaches a span.",
        ),
        Assertion(
            "context_reads",
            EXPECTED,
            channel("context_reads").distinct(),
            Unordered(EXACT),
            help="Each different read of `read_context_everywhere`: its `reader`, `correlation_id` and `metadata`.",
        ),
        Assertion("direct_call_result", EXPECTED, step, _RESULT, help="What the `direct_call` returned."),
        Assertion(
            "per_invocation",
            EXPECTED,
            steps.map(_by_name, param("step_names")),
            ByName(NAMED_CLAIMS),
            help="Named claims on each named invocation.",
        ),
    ],
}


CLAIMS: Claims = {
    # Reading the metadata in a fan-out, and outside any invocation
    "per_instance_reads_isolated_from_siblings": _inner_reads.count().equals(_due_inside.count())
    & _due_inside.all(_inner_reads.contains(it)),
    "outermost_read_sees_pre_fan_out_baseline_only": _outer_read.equals(given("caller_metadata")),
    "no_global_aggregator_layered_across_join": _instance_keys.none(_outer_read.contains(it)),
    "outside_invocation_returns_empty_mapping": _direct["value"].equals({}),
    "outside_invocation_does_not_raise": step["outcome"].equals("completed"),
    "outside_invocation_return_is_immutable": ~_direct["mutable"],
    # Reading an observer
    "observer_attach_emit_consume_cycle_works": final_state[_read_into].equals(_query["value"]),
    "read_returns_non_negative_integer": _query["value"].map(repr).matches(r"\d+"),
    "read_is_consistent_no_torn_view": _query["value"].at_least(0)
    & _query["value"].at_most(node_events.map(_events_before_body, _query["node"])),
    "observer_does_not_mutate_state_or_influence_routing": channel("node_runs").each("state").all_same()
    & channel("execution_order").equals(given("edges").map(_static_path, given("entry"))),
    "snapshot_total_equals_sum_of_breakdown": _query["value"].then(
        it["total"].equals(it["breakdown"].values().map(sum))
    )
    & _was_written_to,
    "read_does_not_raise_on_concurrent_write": step["outcome"].equals("completed")
    & _query.is_set("value")
    & _was_written_to,
    # An accumulator's lifecycle
    "captured_bucket_is_non_empty": _bucket.count().at_least(1),
    "captured_bucket_disjoint_from_invocation_1": _bucket.none(first.then(_bucket).contains(it)),
    "bucket_after_drop_is_absent": it["state"][given_directives("then_assert_bucket_absent_into").only()],
    "no_auto_drop_on_completion_signal": scoped.all(it["kept_buckets"].contains(it["invocation_id"])),
    "explicit_drop_removes_bucket": scoped.all(_bucket_reads.each(it.equals(None)).equals([False, True])),
    "per_invocation_id_bucket_isolation": scoped.all(_bucket_owners.equals(together(it["invocation_id"]))),
    "accumulator_exposes_drop_method": scoped.all(it["observer_queries"].each("method").contains("drop")),
    # Reading the metadata in a node
    "read_returns_caller_baseline": _has_baseline,
    "read_returns_in_node_write": _sees_the_write,
    "read_returns_immutable_mapping": _reads.none(it["mutable"]),
    "prior_failed_attempt_writes_discarded": _values.none(it.map(_has_entries, _writes[0])),
    "successful_attempt_writes_visible_downstream": _values[-1].map(_has_entries, _writes[-1]),
    "caller_baseline_stable_across_attempts": _has_baseline,
    "capture_after_augment_sees_write": _sees_the_write,
    "capture_before_augment_misses_write": ~_sees_the_write,
}


CHECKS = Checks(channels=CHANNELS, assertions=ASSERTIONS, claims={"observability": CLAIMS})
