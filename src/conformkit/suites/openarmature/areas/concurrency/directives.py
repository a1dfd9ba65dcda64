"""Fan-out and parallel branches (§5.4)."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal, TypeAlias

from msgspec import Meta, Struct

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.areas.graphs.directives import Milliseconds
from conformkit.suites.openarmature.fixture.entries import Directives, Input
from conformkit.suites.openarmature.scenario import BRANCH, FAN_OUT, NODE, NodeBody, position

ErrorPolicy = Literal["fail_fast", "collect"]
FanOut: TypeAlias = Annotated[dict[str, Any], position(FAN_OUT)]
Branch: TypeAlias = Annotated[dict[str, Any], position(BRANCH)]


class FieldValue(Struct, frozen=True, tag_field="callable", tag="state_field_read"):
    field: str


class QueueChunks(Struct, frozen=True, tag_field="callable", tag="queue_chunk"):
    """How many whole chunks the list in `field` holds, and at least one."""

    field: str
    chunk_size: Annotated[int, Meta(ge=1)]


Number: TypeAlias = int | FieldValue | QueueChunks


class When(Struct, frozen=True):
    field: str


class ParallelBranches(Struct, frozen=True):
    """A list of names stands for one branch for each subgraph of that name."""

    branches: dict[str, Branch] | list[str]
    error_policy: ErrorPolicy = "fail_fast"
    errors_field: str | None = None


class Cleanup(Struct, frozen=True):
    wait_ms: Milliseconds
    cleanup_ms: Milliseconds
    marker: str


def _fan_out_faults(fan_out: Json) -> Iterator[str]:
    if "subgraph" not in fan_out and "inner_subgraph" not in fan_out:
        yield "A `fan_out` needs `subgraph`."
    yield from (f"A `fan_out` needs `{key}`." for key in ("collect_field", "target_field") if key not in fan_out)


DIRECTIVES: Directives = {
    "pipeline-utilities": [
        Input("fan_out", NODE, FanOut, rule=_fan_out_faults, section="5.4", help="Runs a subgraph once for each item."),
        Input("items_field", FAN_OUT, str, section="5.4", help="The parent's list of items."),
        Input("item_field", FAN_OUT, str, section="5.4", help="The subgraph field that receives the item."),
        Input("collect_field", FAN_OUT, str, section="5.4", help="The subgraph field that holds an instance's result."),
        Input("target_field", FAN_OUT, str, section="5.4", help="The parent field that receives the results."),
        Input("count", FAN_OUT, Number, section="5.4", help="How many instances run, where there are no items."),
        Input("concurrency", FAN_OUT, Number | None, section="5.4", help="How many instances may run at once."),
        Input(
            "concurrent_mode",
            FAN_OUT,
            Literal["serial", "concurrent"],
            section="5.4",
            help="`serial` runs one instance at a time, whatever `concurrency` says.",
        ),
        Input("error_policy", FAN_OUT, ErrorPolicy, section="5.4", help="Whether one failure ends all instances."),
        Input("errors_field", FAN_OUT, str, help="The parent field that receives the collected failures."),
        Input(
            "on_empty",
            FAN_OUT,
            Literal["raise", "noop", "unknown"],
            help="What a fan-out of no instances does. `unknown` is passed on too, for the graph to refuse.",
        ),
        Input("count_field", FAN_OUT, str, help="The parent field that receives the number of instances."),
        Input("extra_outputs", FAN_OUT, dict[str, str], help="Further parent fields, and their subgraph sources."),
        Input("parallel_branches", NODE, ParallelBranches, section="5.4", help="Runs named branches concurrently."),
        Input("call", BRANCH, NodeBody, help="The branch is a function with these directives, and no subgraph."),
        Input(
            "cleans_up", NODE, Cleanup, help="Waits. If it is cancelled, it takes a while longer and logs the marker."
        ),
        Input("when", BRANCH, When, help="Runs the branch only if this field of the parent is true."),
    ],
    "observability": [
        Input("inner_subgraph", FAN_OUT, str, help="Another spelling of `subgraph`."),
    ],
}
