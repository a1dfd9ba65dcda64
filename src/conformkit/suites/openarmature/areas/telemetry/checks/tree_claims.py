"""Claims on the shape of the span tree, and on the ids that all its spans carry (observability §3, §4, §5.6)."""

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.areas.observers.channels import Event
from conformkit.suites.openarmature.areas.observers.checks.assertions import events, node_events
from conformkit.suites.openarmature.areas.observers.checks.node_events import of_node, seen, watched
from conformkit.suites.openarmature.areas.telemetry.channels import Span
from conformkit.suites.openarmature.areas.telemetry.checks.call_claims import hides, shows
from conformkit.suites.openarmature.judge.query import it, together
from conformkit.suites.openarmature.judge.records import Read
from conformkit.suites.openarmature.judge.relations import CONTAINS
from conformkit.suites.openarmature.judge.rulebook import Checks, Claims, Families
from conformkit.suites.openarmature.judge.sources import channel, given, given_directives, setup, steps
from conformkit.suites.openarmature.judge.spans import (
    INVOCATION_SPAN,
    LLM_SPAN,
    attribute,
    exception_recorded,
    has,
    invocation_spans,
    is_detached,
    llm_spans,
    outlasts,
    placed_spans,
    spans,
    traces,
)
from conformkit.suites.openarmature.judge.values import UUID4
from conformkit.suites.openarmature.judge.view import same

_ATTEMPT = attribute("openarmature.node.attempt_index")
_BRANCH = attribute("openarmature.node.branch_name")
_INVOCATION_ID = attribute("openarmature.invocation_id")
_CORRELATION_ID = attribute("openarmature.correlation_id")
_NAME, _VERSION = "openarmature.implementation.name", "openarmature.implementation.version"

# These take a span as their `it`.
_is_instance = has("openarmature.fan_out.parent_node_name")
_is_branch = has("openarmature.parallel_branches.parent_node_name")
_is_fan_out = has("openarmature.fan_out.item_count")
_is_parallel_node = has("openarmature.parallel_branches.branch_count")
_is_error = it["status"].equals("ERROR")
_parent = it["parent"]
_under_invocation = _parent["name"].equals(INVOCATION_SPAN)


def _forks_above(span: Json) -> list[int | str]:
    """The instances and branches that a span lies in, outermost first."""
    if (parent := span["parent"]) is None:
        return []
    attributes = parent["attributes"]
    if "openarmature.fan_out.parent_node_name" in attributes:
        return [*_forks_above(parent), attributes["openarmature.node.fan_out_index"]]
    if "openarmature.parallel_branches.parent_node_name" in attributes:
        return [*_forks_above(parent), attributes["openarmature.node.branch_name"]]
    return _forks_above(parent)


def _forks_of(event: Event) -> list[int | str]:
    levels = zip(event["fan_out_index_chain"], event["branch_name_chain"], strict=True)
    return [fork for level in levels for fork in level if fork is not None]


def _event_of(span: Span, completions: list[Event]) -> Event:
    (event,) = (each for each in completions if each["response_id"] == span["attributes"]["gen_ai.response.id"])
    return event


def _names_beneath(parent_id: str, spans: list[Span]) -> list[str]:
    return [span["name"] for span in spans if span["parent_span_id"] == parent_id]


def _fan_outs_with_unique_indices(spans: list[Span]) -> list[str]:
    """Those whose instances are numbered from 0, without a gap or a repeat, beneath each of their spans."""
    indices: dict[tuple[str, str | None], list[int]] = {}
    for span in (span for span in spans if "openarmature.fan_out.parent_node_name" in span["attributes"]):
        index = span["attributes"]["openarmature.node.fan_out_index"]
        indices.setdefault((span["name"], span["parent_span_id"]), []).append(index)
    misnumbered = {name for (name, _), each in indices.items() if sorted(each) != list(range(len(each)))}
    return sorted({name for name, _ in indices} - misnumbered)


def _skipped_branches(nodes: list[Json], state: dict[str, Json]) -> list[str]:
    branches = (branch for node in nodes for branch in node["branches"].items())
    return [name for name, branch in branches if "when" in branch and not state[branch["when"]["field"]]]


def _phases_on_retry(events: list[Event]) -> list[list[str]]:
    retried = [event for event in events if event["attempt_index"] == 1]
    nodes = dict.fromkeys(event["node_name"] for event in events)
    return [[event["phase"] for event in retried if event["node_name"] == node] for node in nodes]


def _ends_before_parent(span: Span, spans: list[Span]) -> bool:
    order: list[str | None] = [each["span_id"] for each in spans]
    parent = order.index(span["parent_span_id"])
    return order.index(span["span_id"]) < parent and not outlasts(span, spans[parent])


def _carries_metadata(span: Span, metadata: dict[str, Json]) -> bool:
    user = {key: value for key, value in span["attributes"].items() if key.startswith("openarmature.user.")}
    return bool(metadata) and same(user, {f"openarmature.user.{key}": value for key, value in metadata.items()})


_ids_by_step = steps.each(it["spans"].each(_CORRELATION_ID)).named("ids_by_step")
_inner_spans = spans.where(it["name"].differs_from(INVOCATION_SPAN)).named("inner_spans")
_attributed, _unattributed = shows(_NAME, _VERSION), hides(_NAME, _VERSION)

_attempts = placed_spans.where(_under_invocation, name=given("entry")).named("attempts")

_dispatchers = spans.where(it["links"].count().at_least(1)).named("dispatchers")
_detached_roots = invocation_spans.where(is_detached).named("detached_roots")
_shares_invocation_id = _INVOCATION_ID.equals(invocation_spans.where(~is_detached).only().then(_INVOCATION_ID))

_branches = placed_spans.where(_is_branch).named("branches")
_branch_nodes = placed_spans.where(_parent.then(_is_branch) & has("openarmature.node.name")).named("branch_nodes")
_skipped = given_directives("parallel_branches").map(_skipped_branches, node_events[0]["pre_state"])
_callable_events = watched.where(it["node_name"].equals(it["branch_name"])).named("callable_events")
_dispatching_events = watched.where(it.is_set("parallel_branches_config"), phase="started")
_retried_branches = _branches.where(_parent.then(_ATTEMPT).equals(1))

_calls = placed_spans.where(name=LLM_SPAN).named("calls")
_its_event = it.map(_event_of, events.where(type="LlmCompletionEvent"))
_in_own_lineage = it.map(_forks_above).equals(_its_event.map(_forks_of))
_beside_its_node = _calls.all(it["parent_span_id"].map(_names_beneath, spans).contains(_its_event["node_name"]))
_under_own_instance = _calls.all(_parent.then(_is_instance) & _in_own_lineage)
_under_no_shared_parent = _calls.none(_parent.then(_is_fan_out | _is_parallel_node) | _under_invocation)
_body_spans = spans.where(channel("node_runs").each("node").contains(it["name"])).named("body_spans")


CLAIMS: Claims = {
    # What every span carries (§5.6)
    "correlation_id_uniform_across_tree": spans.each(_CORRELATION_ID).agreed(),
    "correlation_id_is_uuidv4": spans.all(_CORRELATION_ID.matches(UUID4)),
    "all_correlation_ids_uuidv4": _ids_by_step.all(it.all(it.matches(UUID4))),
    "each_invocation_correlation_id_uniform": _ids_by_step.all(it.all_same()),
    "correlation_ids_differ_across_invocations": _ids_by_step.each(it.nonempty().distinct()).flatten().all_distinct(),
    "caller_metadata_cross_cutting": spans.all(it.map(_carries_metadata, given("caller_metadata"))),
    # The implementation's identity
    "implementation_name_non_empty": invocation_spans.all(attribute(_NAME).matches(".+")),
    "implementation_version_non_empty": invocation_spans.all(attribute(_VERSION).matches(".+")),
    "implementation_name_matches_canonical_value": (
        invocation_spans.all(attribute(_NAME).equals(setup["parameters"]["implementation_name"]))
    ),
    "attributes_on_invocation_span_only": invocation_spans.all(_attributed) & _inner_spans.all(_unattributed),
    "attributes_absent_on_inner_spans": _inner_spans.all(_unattributed),
    "attribution_attrs_on_parent_invocation_span": invocation_spans.where(~is_detached).all(_attributed),
    "attribution_attrs_on_detached_child_invocation_span": invocation_spans.where(is_detached).all(_attributed),
    "attribution_attrs_absent_on_inner_spans_both_traces": _inner_spans.all(_unattributed),
    "always_emit_invariant_applies_to_every_invocation_span": invocation_spans.all(_attributed),
    # Retries and reruns
    "sibling_attempt_count_under_invocation": _attempts.count(),
    "attempt_indices": _attempts.each(_ATTEMPT),
    "all_attempt_spans_error": _attempts.all(_is_error),
    "same_execution_path": steps.each(it["spans"].nonempty().each("name")).all_same(),
    "span_count_equal_across_runs": steps.each(it["spans"].nonempty().count()).all_same(),
    # Detached traces (§4.4)
    "dispatch_span_link_count": spans.where(has("openarmature.subgraph.name") & ~is_detached).only()["links"].count(),
    "fan_out_node_span_link_count": spans.where(_is_fan_out).only()["links"].count(),
    "detached_invocation_id_equals_parent": _detached_roots.all(_shares_invocation_id),
    "each_instance_trace_roots_in_invocation_span_sharing_parent_invocation_id": traces.where(is_detached).all(
        it["span_tree"].only().then(it["name"].equals(INVOCATION_SPAN) & _shares_invocation_id)
    ),
    "error_status_on_parent_dispatch_span": _dispatchers.all(_is_error),
    "error_status_on_parent_fan_out_node_span": _dispatchers.where(_is_fan_out).all(_is_error),
    "error_status_on_detached_invocation_span": _detached_roots.all(_is_error),
    "error_status_on_detached_instance_invocation_span": _detached_roots.all(_is_error),
    "exception_event_on_both_error_spans": _dispatchers.all(exception_recorded)
    & _detached_roots.all(exception_recorded),
    # Branches (§5.7)
    "same_named_inner_spans_disambiguated_by_dispatch_parent": (
        _branch_nodes.each("name").all_same()
        & _branch_nodes.each("parent_span_id").all_distinct()
        & _branch_nodes.all(_BRANCH.equals(_parent["name"]))
    ),
    "dispatch_spans_close_before_node_span": _branches.all(it.map(_ends_before_parent, spans)),
    "dispatch_spans_close_in_declaration_order": _branches.each("name"),
    "callable_branch_renders_one_span_keyed_by_branch_name": (
        _branches.all(it["name"].equals(_BRANCH)) & spans.each("name").all_distinct()
    ),
    "callable_branch_span_has_no_inner_node_spans": _branches.all(it["span_id"].map(_names_beneath, spans).equals([])),
    "when_skipped_branch_emits_no_span": _skipped.all(spans.nonempty().each("name").lacks(it)),
    "branch_count_is_dispatched_count_not_declared": (
        attribute("openarmature.parallel_branches.branch_count", spans.where(_is_parallel_node).only())
    ).equals(_branches.nonempty().count()),
    "sibling_parallel_branches_node_spans_per_attempt": (
        _attempts.where(_is_parallel_node).each(_ATTEMPT).distinct().count()
    ),
    "retry_callable_branch_dispatch_span_attempt_index_is_one": _retried_branches.all(_ATTEMPT.equals(1)),
    "callable_branch_attempt_index_sourced_from_node_event_not_zero": _retried_branches.all(
        node_events.each(together(it["node_name"], it["attempt_index"])).contains(together(it["name"], _ATTEMPT))
        & _ATTEMPT.differs_from(0)
    ),
    "callable_branch_events_report_current_attempt_index": (
        _callable_events.each("attempt_index").distinct().equals(_dispatching_events.nonempty().each("attempt_index"))
        & _callable_events.each("attempt_index").ascending()
    ),
    "callable_branch_started_and_completed_carry_attempt_index_one_on_retry": (
        _callable_events.map(_phases_on_retry).all(it.equals(["started", "completed"]))
    ),
    # The parent of a provider's span (§5.5)
    "llm_provider_span_count": llm_spans.count(),
    "inner_node_span_count": _body_spans.where(has("openarmature.node.fan_out_index")).count(),
    "no_inner_spans_dropped_under_concurrent_nesting": (
        _body_spans.each("name").sorted().equals(channel("node_runs").nonempty().each("node").sorted())
    ),
    "unique_fan_out_indices_per_node_span_under": Read(spans.map(_fan_outs_with_unique_indices), CONTAINS),
    "llm_span_parents_under_own_lineage_calling_node": (
        _calls.all(_parent["name"].equals(_its_event["node_name"]) & _in_own_lineage)
    ),
    "orphan_llm_span_parents_under_inner_fan_out_instance": _under_own_instance,
    "orphan_llm_span_parents_under_innermost_fan_out_instance": _under_own_instance,
    "orphan_llm_span_not_under_coincidentally_indexed_sibling": _calls.all(_in_own_lineage),
    "orphan_llm_span_parents_under_branch_dispatch_span": _calls.all(_parent.then(_is_branch)),
    "orphan_llm_span_routed_to_correct_branch_by_name": _calls.all(_parent["name"].equals(_its_event["branch_name"])),
    "orphan_llm_span_not_under_work_branch_dispatch_span": _calls.none(_parent.then(_is_branch)),
    "orphan_llm_span_not_under_fan_out_node_or_invocation": _under_no_shared_parent,
    "orphan_llm_span_not_under_dispatcher_node_or_invocation": _under_no_shared_parent,
    "orphan_llm_span_not_under_node_or_invocation": _under_no_shared_parent,
    "orphan_llm_span_sibling_of_calling_node_span": _beside_its_node,
    "orphan_llm_span_sibling_of_guard_node_span": _beside_its_node,
}


FAMILIES: Families = {
    r"(\w+?)_(?:node|callable_branch)_attempt_indices_seen": lambda name: seen(of_node(name), "attempt_index"),
}


CHECKS = Checks(claims={"observability": CLAIMS}, families={"observability": FAMILIES})
