"""Claims on which observation a generation hangs from, under nested fan-outs (observability §5.5, §8.4.3)."""

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.assertions.observers import events
from conformkit.suites.openarmature.claims.observability._langfuse import (
    generations,
    instances,
    is_fan_out,
    is_instance,
    metadata,
    observations,
    parent,
)
from conformkit.suites.openarmature.judge.claims import Claim
from conformkit.suites.openarmature.judge.query import it


def _indices(chain: list[Json]) -> list[int]:
    return [index for index in chain if index is not None]


def _event_of(response_id: str, completions: list[Json]) -> Json:
    (event,) = (each for each in completions if each["response_id"] == response_id)
    return event


_event = metadata["response_id"].map(_event_of, events.where(type="LlmCompletionEvent")).named("its_event")
_lineage = it["above"].where(is_instance).each(metadata["fan_out_index"])
_in_own_lineage = _lineage.equals(_event["fan_out_index_chain"].map(_indices))
_fan_out_is_whole = it["children"].where(is_instance).count().equals(metadata["fan_out_item_count"])

CLAIMS: dict[str, Claim] = {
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
