"""Claims on Langfuse observations: their fields, their metadata and their parents (observability §8.4).

Fixtures make some claims of OTel spans and of Langfuse traces alike. Those are here too.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.areas.langfuse.checks.traces import (
    branches,
    calls,
    generations,
    includes,
    instances,
    is_fan_out,
    is_instance,
    is_parallel,
    level,
    metadata,
    observations,
    observations_of,
    parent,
    subtree,
    trace,
)
from conformkit.suites.openarmature.areas.observers.checks.assertions import events
from conformkit.suites.openarmature.judge.claims import restates
from conformkit.suites.openarmature.judge.query import Query, it, together
from conformkit.suites.openarmature.judge.raised import category
from conformkit.suites.openarmature.judge.rulebook import Checks, Claims
from conformkit.suites.openarmature.judge.sources import channel, given, given_directives, step
from conformkit.suites.openarmature.judge.spans import INVOCATION_SPAN, LLM_SPAN, placed_spans
from conformkit.suites.openarmature.judge.view import View

_call = calls.only().named("call")
_generation = generations.only().named("generation")
_metadata, _usage = _call["metadata"], _call["usage"]

_is_error = _call.then(level).equals("ERROR")
_shows_category = _call["statusMessage"].equals(step["error"].then(category))
_payload_is_on = (
    given("langfuse_observer")["disable_provider_payload"]
    .otherwise(given("disable_provider_payload"))
    .otherwise(True)
    .equals(False)
)
_shows_payloads = _payload_is_on & _call.is_set("input") & _call.is_set("output")
_shows_response = _usage.count().at_least(1) & _metadata.is_set("finish_reason")
_mock_raises = given("mock_embedding").otherwise(given("mock_rerank")).only()["raises"]
_tool = given_directives("calls_tool").only()
_budget = given("prompt_backend")["prompts"][given_directives("renders_prompt").only()]["token_budget"]


def _is(kind: str) -> Query:
    return _call["type"].equals(kind)


def _keys_added_by(directives: Json) -> Iterator[str]:
    """The keys of every `augment_metadata…` directive, whether on a node, a fan-out or a branch."""
    if isinstance(directives, list):
        for each in directives:
            yield from _keys_added_by(each)
    elif isinstance(directives, dict):
        on_node = directives.keys() == {"name", "value"}
        for name, value in [(directives["name"], directives["value"])] if on_node else directives.items():
            yield from value if str(name).startswith("augment_metadata") else _keys_added_by(value)


def _additions(entries: dict[str, Json], setup: Json) -> dict[str, Json]:
    return {key: entries[key] for key in _keys_added_by(setup) if key in entries}


def _silent_branches(parallel: Json) -> list[str]:
    return [name for name, branch in parallel["branches"].items() if not any(_keys_added_by(branch))]


_added = metadata.map(_additions, Query("case", lambda view, _: view.scenario.setup)).named("added")
"""The entries of a trace or an observation that were added while the invocation ran."""

_is_augmented = _added.count().at_least(1)
_added_beneath = it["children"].each(subtree).flatten().where(_is_augmented).each(_added).distinct()
_carries_inner_addition = _is_augmented & _added_beneath.contains(_added)

_outer_instances = instances.where(it["above"].where(is_instance).equals([])).named("outer_instances")
_something_is_augmented = observations.any(_is_augmented)
_trace_is_untouched = _something_is_augmented & ~trace.then(_is_augmented)
_shared_parents_are_untouched = _trace_is_untouched & observations.where(is_fan_out | is_parallel).none(_is_augmented)
_baseline = includes(given("caller_metadata"))


def _apart(siblings: Query) -> Query:
    """Each sibling's subtree shows one set of additions, which no other shows."""
    shown = subtree.where(_is_augmented).each(_added).distinct()
    return siblings.count().at_least(2) & siblings.all(shown.count().equals(1)) & siblings.each(shown).all_distinct()


def _isolated(siblings: Query) -> Query:
    return _apart(siblings) & siblings.each(subtree).flatten().all(_is_augmented) & _shared_parents_are_untouched


def _indices(chain: list[Json]) -> list[int]:
    return [index for index in chain if index is not None]


def _event_of(response_id: str, completions: list[Json]) -> Json:
    (event,) = (each for each in completions if each["response_id"] == response_id)
    return event


_event = metadata["response_id"].map(_event_of, events.where(type="LlmCompletionEvent")).named("its_event")
_lineage = it["above"].where(is_instance).each(metadata["fan_out_index"])
_in_own_lineage = _lineage.equals(_event["fan_out_index_chain"].map(_indices))
_fan_out_is_whole = it["children"].where(is_instance).count().equals(metadata["fan_out_item_count"])


class _Keys(NamedTuple):
    """What a back end calls each field (observability §8.4)."""

    correlation_id: str
    fan_out_index: str
    instance_of: str
    item_count: str
    response_id: str


_OTEL = _Keys(
    "openarmature.correlation_id",
    "openarmature.node.fan_out_index",
    "openarmature.fan_out.parent_node_name",
    "openarmature.fan_out.item_count",
    "gen_ai.response.id",
)
_LANGFUSE = _Keys("correlation_id", "fan_out_index", "fan_out_parent_node_name", "fan_out_item_count", "response_id")


def _unit(keys: _Keys, trace: str, name: str, path: list[tuple[str, Json]], fields: Json) -> Json:
    """`path` has the name and the fields of each unit above, short of the trace's own."""
    place = [[above, held.get(keys.fan_out_index) if keys.instance_of in held else None] for above, held in path]
    known = {own: fields.get(key) for own, key in keys._asdict().items()}
    return {"trace": trace, "name": name, "place": place, **known}


def _above(span: Json) -> Iterator[tuple[str, Json]]:
    if (parent := span["parent"]) and parent["name"] != INVOCATION_SPAN:
        yield from _above(parent)
        yield parent["name"], parent["attributes"]


def _otel_units(spans: list[Json]) -> list[Json]:
    return [_unit(_OTEL, span["trace_id"], span["name"], list(_above(span)), span["attributes"]) for span in spans]


def _langfuse_units(traces: list[Json]) -> list[Json]:
    units = [_unit(_LANGFUSE, trace["id"], INVOCATION_SPAN, [], trace["metadata"]) for trace in traces]
    for whole in traces:
        for each in observations_of(whole):
            path = [(above["name"], above["metadata"]) for above in each["above"]]
            units.append(_unit(_LANGFUSE, whole["id"], each["name"], path, each["metadata"]))
    return units


def _range(indices: list[int]) -> list[int] | None:
    low, high = min(indices), max(indices)
    return [low, high] if len(set(indices)) == high - low + 1 else None


def _fan_out_with_unique_indices(instances: list[Json]) -> str | None:
    indices = defaultdict(list)
    for instance in instances:
        indices[repr(instance["place"])].append(instance["fan_out_index"])
    (name,) = {instance["place"][-1][0] for instance in instances}
    return name if all(sorted(each) == list(range(len(each))) for each in indices.values()) else None


_UNITS = {"spans": placed_spans.map(_otel_units), "langfuse_traces": channel("langfuse_traces").map(_langfuse_units)}


def _in_each_back_end(claim: Query) -> Query:
    def read(view: View, _: Json) -> Json:
        recorded = (units for name, units in _UNITS.items() if any(name in step for step in view.steps))
        return [claim(view, units(view)) for units in recorded]

    return Query(f"in_each_back_end({claim})", read).agreed()


_traces = it.where(name=INVOCATION_SPAN).each("trace")
_instances = it.where(it.is_set("instance_of")).nonempty()
_inside_instances = it.where(it.is_set("fan_out_index")).nonempty()
_parent_trace = it.where(it.is_set("item_count")).only()["trace"]
_one_correlation_id = it.each("correlation_id").all_same() & it.all(it.is_set("correlation_id"))
_llm_places = it.where(name=LLM_SPAN).nonempty().each(together(it["response_id"], it["place"]).map(repr)).sorted()


CLAIMS: Claims = {
    # Types
    "observation_type_is_embedding_not_generation": _is("embedding"),
    "renders_as_embedding_observation_not_generation": _is("embedding"),
    "observation_type_is_retriever_not_generation": _is("retriever"),
    "renders_as_retriever_observation_not_generation": _is("retriever"),
    "renders_as_dedicated_tool_observation_not_generation": _is("tool"),
    "tool_name_and_call_id_in_metadata": together(
        _metadata["openarmature_tool_name"], _metadata["openarmature_tool_call_id"]
    ).equals(together(_tool["tool_name"], _tool["tool_call_id"])),
    # Payloads
    "input_and_output_suppressed_under_default_privacy_posture": ~_call.is_set("input") & ~_call.is_set("output"),
    "input_and_output_populated_when_payload_flag_disabled": _shows_payloads,
    "input_output_populated_with_payload_on": _shows_payloads,
    "request_side_input_populated_when_payload_flag_disabled": _payload_is_on & _call.is_set("input"),
    "output_redacted_under_payload_disabled": ~_payload_is_on & ~_call.is_set("output"),
    # Usage
    "usage_details_input_omitted_when_no_usage_record": _usage.lacks("input"),
    "usage_details_empty_when_no_usage_record": _usage.equals({}),
    "generation_usage_input_omitted_when_prompt_tokens_null": _generation["usage"].lacks("input"),
    "generation_usage_output_and_total_present_when_sound": _usage.is_set("output") & _usage.is_set("total"),
    # Streaming
    "exactly_one_generation_observation_under_stream": generations.count().equals(1),
    "no_per_token_child_observations": _generation["children"].equals([]) & calls.count().equals(1),
    "generation_output_is_full_assembled_content": restates("langfuse_trace.observations.**.output"),
    # Failures
    "failed_tool_renders_error_level": _is("tool") & _is_error,
    "embedding_failure_renders_error_level": _is("embedding") & _is_error,
    "rerank_failure_renders_error_level": _is("retriever") & _is_error,
    "failed_generation_renders_error_level_and_category": _is("generation") & _is_error & _shows_category,
    "error_category_is_status_message": _shows_category,
    "error_category_still_from_status": restates("langfuse_trace.observations.**.statusMessage"),
    "error_level_and_category_unchanged": _is_error & _shows_category,
    "error_level_and_status_message_unchanged_by_payload_flag": _is_error & _shows_category,
    "error_type_and_message_in_metadata": _metadata["error_type"].matches(".+")
    & _metadata["error_message"].matches("(?s).+"),
    "error_type_asserted_literally_from_raises": _metadata["error_type"].equals(_mock_raises["error_type"]),
    "error_message_asserted_literally_from_raises": _metadata["error_message"].equals(_mock_raises["message"]),
    "failure_observation_carries_no_output": _is_error & ~_call.is_set("output"),
    "no_output_even_with_payload_flag_off": _payload_is_on & ~_call.is_set("output"),
    "failed_generation_carries_output_usage_finish_reason": _is_error & _call.is_set("output") & _shows_response,
    "usage_finish_reason_and_error_level_unchanged_under_payload_disabled": _is_error & _shows_response,
    # Token budgets
    "exceeded_flag_survives_error_precedence_on_failed_generation": _is_error
    & _metadata["token_budget_exceeded"].equals(True),
    "declared_bounds_present_on_failed_generation": _is_error & _metadata["token_budget"].equals(_budget),
    "exceeded_flag_present_and_false_under_budget": _metadata["token_budget_exceeded"].equals(False),
    "no_warning_level_under_budget": _generation.then(level).differs_from("WARNING"),
    "caller_metadata_top_level_on_trace": trace.then(_baseline),
    "caller_metadata_top_level_on_every_observation": observations.all(_baseline),
    "baseline_caller_metadata_universal": trace.then(_baseline) & observations.all(_baseline),
    "open_span_update_reaches_invocation_and_node_spans": trace.then(_is_augmented)
    & observations.where(type="span").all(includes(given_directives("augment_metadata").only())),
    # Siblings
    "fan_out_per_instance_metadata_isolation": _isolated(instances),
    "parallel_branches_per_branch_metadata_isolation": _isolated(branches),
    "sibling_fan_out_instances_isolated": _apart(instances),
    "outer_dispatch_spans_isolated": _apart(_outer_instances),
    "sibling_outer_instances_isolated": _apart(_outer_instances),
    "sibling_branch_isolated_from_probe_augmentation": _something_is_augmented
    & branches.where(given_directives("parallel_branches").only().map(_silent_branches).contains(it["name"])).all(
        subtree.none(_is_augmented)
    ),
    "per_branch_oa_emitted_branch_name_isolation": branches.all(
        subtree.each(metadata["branch_name"]).distinct().equals(together(it["name"]))
    ),
    # The augmenter's own ancestors
    "outer_dispatch_span_carries_inner_augmentation": _outer_instances.all(_carries_inner_addition),
    "outer_fan_out_instance_carries_branch_augmentation": _outer_instances.all(_carries_inner_addition),
    "serial_subgraph_wrapper_carries_inner_augmentation": observations.where(it["children"].any(is_fan_out))
    .where(~is_instance)
    .all(_carries_inner_addition),
    # Shared parents
    "shared_parent_spans_not_augmented": _shared_parents_are_untouched,
    "fan_out_node_shared_parent_not_augmented": _something_is_augmented
    & observations.where(is_fan_out).none(_is_augmented),
    "invocation_span_not_augmented": _trace_is_untouched,
    "generation_count": generations.count(),
    "no_inner_observations_dropped_under_concurrent_nesting": observations.where(is_fan_out).all(_fan_out_is_whole)
    & instances.all(it["children"].count().at_least(1)),
    "generation_parents_under_own_lineage_calling_node_observation": generations.all(
        _in_own_lineage & parent["name"].equals(_event["node_name"])
    ),
    "orphan_generation_parents_under_inner_fan_out_instance_observation": generations.all(
        _in_own_lineage & parent.then(is_instance)
    ),
    "orphan_generation_not_under_coincidentally_indexed_sibling": generations.all(_in_own_lineage),
    "orphan_generation_not_under_fan_out_node_or_trace": generations.all(
        it["above"].count().at_least(1) & ~parent.then(is_fan_out)
    ),
    "orphan_generation_sibling_of_calling_node_observation": generations.all(
        parent["children"].where(type="span").each("name").contains(_event["node_name"])
    ),
    "correlation_id_consistency": _in_each_back_end(_one_correlation_id),
    "correlation_id_consistent_across_traces": _in_each_back_end(_traces.count().at_least(2) & _one_correlation_id),
    "distinct_trace_ids": _in_each_back_end(_traces.count().at_least(2) & _traces.all_distinct()),
    "all_instance_trace_ids_distinct": _in_each_back_end(
        _instances.each("trace").all_distinct() & _instances.each("trace").lacks(_parent_trace)
    ),
    "no_instance_spans_in_parent_trace": _in_each_back_end(_inside_instances.each("trace").lacks(_parent_trace)),
    "unique_fan_out_indices_under": _in_each_back_end(_instances.map(_fan_out_with_unique_indices)),
    "fan_out_index_range": _in_each_back_end(_instances.each("fan_out_index").map(_range)),
    "langfuse_parent_matches_otel_parent": _UNITS["langfuse_traces"]
    .then(_llm_places)
    .equals(_UNITS["spans"].then(_llm_places)),
}


CHECKS = Checks(claims={"observability": CLAIMS})
