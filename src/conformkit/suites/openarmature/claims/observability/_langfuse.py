"""Queries that select from the Langfuse traces."""

from collections.abc import Iterator

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.assertions.langfuse import traces
from conformkit.suites.openarmature.judge.query import Query, it


def _descend(observations: list[Json], above: list[Json]) -> Iterator[Json]:
    for observation in observations:
        yield {**observation, "above": above}
        yield from _descend(observation["children"], [*above, observation])


def observations_of(trace: Json) -> list[Json]:
    """A trace's observations at any depth. Each also has `above`: those that enclose it, outermost first."""
    return list(_descend(trace["observations"], []))


def _subtree(observation: Json) -> list[Json]:
    return list(_descend([observation], []))


subtree = it.map(_subtree)
"""An observation and those beneath it."""

metadata = it["metadata"]
parent = it["above"][-1]

trace = traces.only().named("trace")
observations = traces.each(it.map(observations_of)).flatten().named("observations")
calls = observations.where(it["type"].differs_from("span")).named("calls")
generations = observations.where(type="generation").named("generations")

is_fan_out = metadata.contains("fan_out_item_count")
is_instance = metadata.contains("fan_out_parent_node_name")
is_parallel = metadata.contains("parallel_branches_branch_count")
is_branch = metadata.contains("parallel_branches_parent_node_name")

instances = observations.where(is_instance).named("instances")
branches = observations.where(is_branch).named("branches")


def includes(entries: Query) -> Query:
    """Whether the trace's or the observation's metadata has these entries, and there are some."""
    return metadata.map(_part_with, entries).equals(entries) & entries.count().at_least(1)


def _part_with(mapping: dict[str, Json], keys: dict[str, Json]) -> dict[str, Json]:
    return {key: mapping[key] for key in keys if key in mapping}
