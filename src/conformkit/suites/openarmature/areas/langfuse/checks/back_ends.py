"""Claims that fixtures make of OTel spans and of Langfuse traces alike. They must hold in each that was recorded."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.areas.langfuse.channels import LangfuseTrace
from conformkit.suites.openarmature.areas.langfuse.checks.traces import (
    observations_of,
)
from conformkit.suites.openarmature.judge.query import Query, it, together
from conformkit.suites.openarmature.judge.rulebook import Checks, Claims
from conformkit.suites.openarmature.judge.sources import channel
from conformkit.suites.openarmature.judge.spans import INVOCATION_SPAN, LLM_SPAN, placed_spans
from conformkit.suites.openarmature.judge.view import View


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


def _unit(keys: _Keys, trace: str, name: str | None, path: Sequence[tuple[str | None, Json]], fields: Json) -> Json:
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


def _langfuse_units(traces: list[LangfuseTrace]) -> list[Json]:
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
    """The claim's value, if the back ends agree on it. Its `it` is one back end's units."""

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
