"""Claims on where observations lie, and on which of them added metadata reaches (observability §3.4, §8.4.2)."""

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
    metadata,
    observations,
    parent,
    subtree,
    trace,
)
from conformkit.suites.openarmature.areas.metadata.laws import keys_added_by
from conformkit.suites.openarmature.areas.observers.channels import Event
from conformkit.suites.openarmature.areas.observers.checks.assertions import events
from conformkit.suites.openarmature.judge.query import Query, it, together
from conformkit.suites.openarmature.judge.rulebook import Checks, Claims
from conformkit.suites.openarmature.judge.sources import given, given_directives


def _additions(entries: dict[str, Json], setup: Json) -> dict[str, Json]:
    return {key: entries[key] for key in keys_added_by(setup) if key in entries}


def _silent_branches(parallel: Json) -> list[str]:
    return [name for name, branch in parallel["branches"].items() if not any(keys_added_by(branch))]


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


def _indices(chain: list[int | None]) -> list[int]:
    return [index for index in chain if index is not None]


def _event_of(response_id: str, completions: list[Event]) -> Event:
    (event,) = (each for each in completions if each["response_id"] == response_id)
    return event


_event = metadata["response_id"].map(_event_of, events.where(type="LlmCompletionEvent")).named("its_event")
_lineage = it["above"].where(is_instance).each(metadata["fan_out_index"])
_in_own_lineage = _lineage.equals(_event["fan_out_index_chain"].map(_indices))
_fan_out_is_whole = it["children"].where(is_instance).count().equals(metadata["fan_out_item_count"])


CLAIMS: Claims = {
    # The caller's metadata
    "caller_metadata_top_level_on_trace": trace.then(_baseline),
    "caller_metadata_top_level_on_every_observation": observations.all(_baseline),
    "baseline_caller_metadata_universal": trace.then(_baseline) & observations.all(_baseline),
    "open_span_update_reaches_invocation_and_node_spans": trace.then(_is_augmented)
    & observations.where(type="span").all(includes(given_directives("augment_metadata").only())),
    "caller_metadata_reaches_tool_observation": calls.where(type="tool").all(_baseline),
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
    # The parent of a generation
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
}


CHECKS = Checks(claims={"observability": CLAIMS})
