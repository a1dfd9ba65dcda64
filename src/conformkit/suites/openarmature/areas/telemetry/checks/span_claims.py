"""Claims on the shape of the span tree, and on the attributes of call spans (observability §4, §5.5)."""

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.areas.observers.checks.assertions import events, node_events
from conformkit.suites.openarmature.areas.observers.checks.node_events import of_node, seen, watched
from conformkit.suites.openarmature.judge.query import Query, it, together
from conformkit.suites.openarmature.judge.records import Read
from conformkit.suites.openarmature.judge.relations import CONTAINS
from conformkit.suites.openarmature.judge.rulebook import Checks, Claims, Families
from conformkit.suites.openarmature.judge.sources import channel, given, given_directives, steps
from conformkit.suites.openarmature.judge.spans import (
    EMBEDDING_SPAN,
    INVOCATION_SPAN,
    LLM_SPAN,
    RERANK_SPAN,
    TOOL_SPAN,
    attribute,
    exception_recorded,
    has,
    invocation_spans,
    is_detached,
    llm_spans,
    placed_spans,
    spans,
    traces,
)

is_instance = has("openarmature.fan_out.parent_node_name")
is_branch = has("openarmature.parallel_branches.parent_node_name")
is_fan_out = has("openarmature.fan_out.item_count")
is_parallel_node = has("openarmature.parallel_branches.branch_count")
is_error = it["status"].equals("ERROR")

reply = given("mock_llm").only()["body"]
"""What the mock answers to the case's one LLM call."""

llm_event = events.where(it["type"].matches("Llm(Completion|Failed)Event")).only().named("llm_event")


def shows(*keys: str) -> Query:
    """Whether the span at hand has each of these attributes."""
    return together(*map(has, keys)).all(it)


def hides(*keys: str) -> Query:
    """Whether the span at hand has none of these attributes."""
    return together(*map(has, keys)).none(it)


_ATTEMPT = attribute("openarmature.node.attempt_index")
_BRANCH = attribute("openarmature.node.branch_name")
_INVOCATION_ID = attribute("openarmature.invocation_id")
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


def _forks_of(event: Json) -> list[int | str]:
    levels = zip(event["fan_out_index_chain"], event["branch_name_chain"], strict=True)
    return [fork for level in levels for fork in level if fork is not None]


def _event_of(span: Json, completions: list[Json]) -> Json:
    (event,) = (each for each in completions if each["response_id"] == span["attributes"]["gen_ai.response.id"])
    return event


def _names_beneath(parent_id: str, spans: list[Json]) -> list[str]:
    return [span["name"] for span in spans if span["parent_span_id"] == parent_id]


def _fan_outs_with_unique_indices(spans: list[Json]) -> list[str]:
    instances = [span for span in spans if "openarmature.fan_out.parent_node_name" in span["attributes"]]
    places = [(span["parent_span_id"], span["attributes"]["openarmature.node.fan_out_index"]) for span in instances]
    clashing = {span["name"] for span, place in zip(instances, places, strict=True) if places.count(place) > 1}
    return sorted({span["name"] for span in instances} - clashing)


def _skipped_branches(nodes: list[Json], state: dict[str, Json]) -> list[str]:
    branches = (branch for node in nodes for branch in node["branches"].items())
    return [name for name, branch in branches if "when" in branch and not state[branch["when"]["field"]]]


def _phases_on_retry(events: list[Json]) -> list[list[str]]:
    retried = [event for event in events if event["attempt_index"] == 1]
    nodes = dict.fromkeys(event["node_name"] for event in events)
    return [[event["phase"] for event in retried if event["node_name"] == node] for node in nodes]


def _ends_before_parent(span: Json, spans: list[Json]) -> bool:
    order = [each["span_id"] for each in spans]
    return order.index(span["span_id"]) < order.index(span["parent_span_id"])


_attempts = placed_spans.where(_under_invocation, name=given("entry")).named("attempts")

_dispatchers = spans.where(it["links"].count().at_least(1)).named("dispatchers")
_detached_roots = invocation_spans.where(is_detached).named("detached_roots")
_shares_invocation_id = _INVOCATION_ID.equals(invocation_spans.where(~is_detached).only().then(_INVOCATION_ID))

_branches = placed_spans.where(is_branch).named("branches")
_branch_nodes = placed_spans.where(_parent.then(is_branch) & has("openarmature.node.name")).named("branch_nodes")
_skipped = given_directives("parallel_branches").map(_skipped_branches, node_events[0]["pre_state"])
_callable_events = watched.where(it["node_name"].equals(it["branch_name"])).named("callable_events")
_dispatching_events = watched.where(it.is_set("parallel_branches_config"), phase="started")
_retried_branches = _branches.where(_parent.then(_ATTEMPT).equals(1))

_calls = placed_spans.where(name=LLM_SPAN).named("calls")
_its_event = it.map(_event_of, events.where(type="LlmCompletionEvent"))
_in_own_lineage = it.map(_forks_above).equals(_its_event.map(_forks_of))
_beside_its_node = _calls.all(it["parent_span_id"].map(_names_beneath, spans).contains(_its_event["node_name"]))
_under_own_instance = _calls.all(_parent.then(is_instance) & _in_own_lineage)
_under_no_shared_parent = _calls.none(_parent.then(is_fan_out | is_parallel_node) | _under_invocation)
_body_spans = spans.where(channel("node_runs").each("node").contains(it["name"])).named("body_spans")


_llm = llm_spans.only().named("llm")
_embedding = spans.where(name=EMBEDDING_SPAN).only().named("embedding")
_rerank = spans.where(name=RERANK_SPAN).only().named("rerank")
_tool = spans.where(name=TOOL_SPAN).only().named("tool")

_INPUT_TOKENS, _OUTPUT_TOKENS = "gen_ai.usage.input_tokens", "gen_ai.usage.output_tokens"
_COUNTERS = ("prompt_tokens", "completion_tokens", "total_tokens")
_PROMPT, _COMPLETION, _TOTAL = (f"openarmature.llm.usage.{counter}" for counter in _COUNTERS)
_CACHE_READ, _CACHE_CREATION = (f"openarmature.llm.cache_{kind}.input_tokens" for kind in ("read", "creation"))
_CONTENT, _FINISH_REASON = "openarmature.llm.output.content", "openarmature.llm.finish_reason"
_TOOL_CALLS = "openarmature.llm.output.tool_calls"
_COUNT, _NAMES, _IDS = (f"{_TOOL_CALLS}.{projection}" for projection in ("count", "names", "ids"))
_TOOL_PAYLOAD = ("openarmature.tool.call.arguments", "openarmature.tool.call.result")
_TOOL_IDENTITY = ("openarmature.tool.name", "openarmature.tool.call.id")
_SEARCH_UNITS = "openarmature.rerank.search_units"
_GENAI_CORE = ("gen_ai.system", "gen_ai.request.model", "gen_ai.response.model", "gen_ai.response.id")


def _of_llm(key: str) -> Query:
    return attribute(key, _llm)


def _one_span_for(event_type: str, name: str) -> Query:
    return spans.where(name=name).count().equals(events.where(type=event_type).nonempty().count())


_usage = llm_event["usage"]
_requested = reply["choices"][0]["message"]["tool_calls"].nonempty()
_billed = given("mock_rerank").only()["body"]["meta"]["billed_units"]
_streamed = given("mock_llm_stream").only().each("choices").flatten().each(it["delta"]["content"].otherwise(""))

_identity_as_requested = (
    _of_llm(_IDS).equals(_requested.each("id"))
    & _of_llm(_NAMES).equals(_requested.each(it["function"]["name"]))
    & _of_llm(_COUNT).equals(_requested.count())
)
_usage_as_replied = together(*map(_of_llm, (_PROMPT, _COMPLETION, _TOTAL))).equals(
    together(*(reply["usage"][counter] for counter in _COUNTERS))
)
_response_as_replied = _usage_as_replied & _of_llm(_FINISH_REASON).equals(reply["choices"][0]["finish_reason"])
_no_input_usage = _llm.then(hides(_INPUT_TOKENS, _PROMPT))
_no_usage = _llm.then(hides(_INPUT_TOKENS, _OUTPUT_TOKENS, _PROMPT, _COMPLETION, _TOTAL))
_null_counters = together(*(_usage[counter] for counter in _COUNTERS)).all(it.equals(None))


CLAIMS: Claims = {
    "sibling_attempt_count_under_invocation": _attempts.count(),
    "attempt_indices": _attempts.each(_ATTEMPT),
    "all_attempt_spans_error": _attempts.all(is_error),
    "same_execution_path": steps.each(it["spans"].nonempty().each("name")).all_same(),
    "span_count_equal_across_runs": steps.each(it["spans"].nonempty().count()).all_same(),
    # Detached traces (§4.4)
    "dispatch_span_link_count": spans.where(has("openarmature.subgraph.name") & ~is_detached).only()["links"].count(),
    "fan_out_node_span_link_count": spans.where(is_fan_out).only()["links"].count(),
    "detached_invocation_id_equals_parent": _detached_roots.all(_shares_invocation_id),
    "each_instance_trace_roots_in_invocation_span_sharing_parent_invocation_id": traces.where(is_detached).all(
        it["span_tree"].only().then(it["name"].equals(INVOCATION_SPAN) & _shares_invocation_id)
    ),
    "error_status_on_parent_dispatch_span": _dispatchers.all(is_error),
    "error_status_on_parent_fan_out_node_span": _dispatchers.where(is_fan_out).all(is_error),
    "error_status_on_detached_invocation_span": _detached_roots.all(is_error),
    "error_status_on_detached_instance_invocation_span": _detached_roots.all(is_error),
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
        attribute("openarmature.parallel_branches.branch_count", spans.where(is_parallel_node).only())
    ).equals(_branches.nonempty().count()),
    "sibling_parallel_branches_node_spans_per_attempt": (
        _attempts.where(is_parallel_node).each(_ATTEMPT).distinct().count()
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
    "orphan_llm_span_parents_under_branch_dispatch_span": _calls.all(_parent.then(is_branch)),
    "orphan_llm_span_routed_to_correct_branch_by_name": _calls.all(_parent["name"].equals(_its_event["branch_name"])),
    "orphan_llm_span_not_under_work_branch_dispatch_span": _calls.none(_parent.then(is_branch)),
    "orphan_llm_span_not_under_fan_out_node_or_invocation": _under_no_shared_parent,
    "orphan_llm_span_not_under_dispatcher_node_or_invocation": _under_no_shared_parent,
    "orphan_llm_span_not_under_node_or_invocation": _under_no_shared_parent,
    "orphan_llm_span_sibling_of_calling_node_span": _beside_its_node,
    "orphan_llm_span_sibling_of_guard_node_span": _beside_its_node,
    "exactly_one_llm_span_when_retry_absent": llm_spans.count().equals(1),
    "attempt_index_defaults_to_zero": _of_llm("openarmature.llm.attempt_index").equals(0),
    "baseline_attributes_still_emit_alongside_attempt_index": _llm.then(
        shows("openarmature.llm.attempt_index", "openarmature.llm.model", _FINISH_REASON, _PROMPT, _COMPLETION, _TOTAL)
    ),
    "exactly_one_llm_complete_span_under_stream": llm_spans.count().equals(1),
    "no_per_token_child_spans": spans.none(it["parent_span_id"].equals(_llm["span_id"])),
    "span_output_is_full_assembled_content": _of_llm(_CONTENT).equals(_streamed.map("".join)),
    # Cache counters (§5.5.3.1)
    "cache_read_attribute_equals_usage_field": _of_llm(_CACHE_READ).equals(_usage["cached_tokens"]),
    "cache_creation_attribute_absent_for_openai_compatible": _llm.then(hides(_CACHE_CREATION)),
    "cache_attribute_absent_when_field_unpopulated": _llm.then(hides(_CACHE_READ, _CACHE_CREATION)),
    "absent_distinct_from_zero": ~_usage.is_set("cached_tokens") & _llm.then(hides(_CACHE_READ)),
    "cache_read_attribute_emits_zero_when_reported": _of_llm(_CACHE_READ).equals(0),
    "reported_zero_distinct_from_absent": _usage["cached_tokens"].equals(0) & _of_llm(_CACHE_READ).equals(0),
    # Counters that are null or malformed (§5.5.3)
    "input_usage_attributes_omitted_when_prompt_tokens_null": _no_input_usage,
    "span_omits_both_input_usage_attributes": _no_input_usage,
    "span_omits_both_input_usage_attributes_on_malformed_wire_counter": _no_input_usage,
    "gen_ai_input_tokens_never_sourced_from_null_counter": _llm.then(hides(_INPUT_TOKENS)),
    "output_and_total_usage_attributes_emitted_when_sound": (
        together(_of_llm(_OUTPUT_TOKENS), _of_llm(_COMPLETION)).common().equals(reply["usage"]["completion_tokens"])
        & _of_llm(_TOTAL).equals(reply["usage"]["total_tokens"])
    ),
    "event_usage_prompt_tokens_null_not_verbatim_wire_value": _usage["prompt_tokens"].equals(None),
    "malformed_wire_prompt_tokens_nulled_before_event_and_span": _usage["prompt_tokens"].equals(None) & _no_input_usage,
    "event_usage_is_present_record_of_nulls_not_null_record": _null_counters,
    "span_omits_all_usage_attributes_when_all_counters_malformed": _no_usage,
    "all_three_malformed_wire_counters_nulled_before_event_and_span": _null_counters & _no_usage,
    # A structured output that failed validation (§5.5.7)
    "error_span_carries_output_usage_finish_reason": (
        _of_llm(_CONTENT).equals(reply["choices"][0]["message"]["content"]) & _response_as_replied
    ),
    "error_status_and_exception_event_unchanged": _llm.then(is_error & exception_recorded),
    "output_content_redacted_under_payload_disabled": _llm.then(hides(_CONTENT)),
    "finish_reason_usage_and_error_status_unchanged_under_payload_disabled": _response_as_replied & _llm.then(is_error),
    # Requested tools (§5.5.10)
    "tool_call_names_and_ids_index_aligned": together(_of_llm(_IDS), _of_llm(_NAMES))
    .map(lambda columns: sorted(zip(*columns, strict=True)), name="pairs")
    .equals(_requested.each(together(it["id"], it["function"]["name"])).sorted()),
    "tool_call_arrays_in_request_order": _identity_as_requested,
    "count_equals_names_length": _of_llm(_COUNT).equals(_of_llm(_NAMES).count()),
    "tool_call_attributes_omitted_when_none_requested": _llm.then(hides(_TOOL_CALLS, _COUNT, _NAMES, _IDS)),
    "identity_projections_survive_payload_off": _identity_as_requested,
    "identity_projections_present_regardless_of_flag": _identity_as_requested,
    "gated_output_tool_calls_suppressed_when_payload_off": _llm.then(hides(_TOOL_CALLS)),
    # Executed tools (§5.5.11)
    "tool_span_name_is_openarmature_tool_call": _one_span_for("ToolCallEvent", TOOL_SPAN),
    "execute_tool_span_name_not_used": spans.none(it["name"].matches("execute_tool.*")),
    "payload_off_suppresses_tool_arguments_and_result": _tool.then(hides(*_TOOL_PAYLOAD)),
    "payload_on_populates_tool_arguments_and_result": _tool.then(shows(*_TOOL_PAYLOAD)),
    "identity_attributes_present_with_payload_off": _tool.then(shows(*_TOOL_IDENTITY)),
    "oa_namespace_tool_attributes_emitted": _tool.then(shows(*_TOOL_IDENTITY, *_TOOL_PAYLOAD)),
    "gen_ai_tool_attributes_not_emitted_in_v1": _tool["attributes"].keys().none(it.matches(r"gen_ai\.tool\..*")),
    # Embeddings and reranks (§5.5.8, §5.5.13)
    "operation_name_attribute_not_emitted_in_v1": spans.all(hides("gen_ai.operation.name")),
    "embedding_span_name_is_openarmature_embedding_complete": _one_span_for("EmbeddingEvent", EMBEDDING_SPAN),
    "stable_genai_semconv_subset_emitted": _embedding.then(shows(*_GENAI_CORE, _INPUT_TOKENS)),
    "usage_input_tokens_attribute_omitted_when_no_usage_record": _embedding.then(hides(_INPUT_TOKENS)),
    "rerank_span_name_is_openarmature_rerank_complete": _one_span_for("RerankEvent", RERANK_SPAN),
    "core_genai_semconv_subset_emitted": _rerank.then(shows(*_GENAI_CORE)),
    "input_tokens_emitted_when_provider_reports_it": attribute(_INPUT_TOKENS, _rerank).equals(_billed["input_tokens"]),
    "input_tokens_omitted_when_provider_reports_none": _rerank.then(hides(_INPUT_TOKENS)),
    "search_units_emitted_when_provider_reports_it": attribute(_SEARCH_UNITS, _rerank).equals(_billed["search_units"]),
    "search_units_omitted_when_provider_reports_none": _rerank.then(hides(_SEARCH_UNITS)),
    "rerank_usage_attributes_omitted_when_no_usage_record": _rerank.then(hides(_INPUT_TOKENS, _SEARCH_UNITS)),
}


FAMILIES: Families = {
    r"(\w+?)_(?:node|callable_branch)_attempt_indices_seen": lambda name: seen(of_node(name), "attempt_index"),
}


CHECKS = Checks(claims={"observability": CLAIMS}, families={"observability": FAMILIES})
