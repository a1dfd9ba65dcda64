"""How compiling and each step ended."""

from typing import Any, Literal, NotRequired, TypedDict

from conformkit.suites.openarmature.observation import Channel


class Link(TypedDict):
    """One exception, under its class's name as `type`, with its spec's `category` if it has one.

    A `carrier` is the engine's own wrapper around a node's failure. `node` is the node that the error names as its
    source. `fields` are all else that it exposes, such as `recoverable_state`, `branch_name` or `retry_after`.
    """

    type: str
    category: str | None
    message: str
    carrier: bool
    node: NotRequired[str]
    fields: dict[str, Any]


class Error(TypedDict):
    """A raised error and its causes, outermost first. The judge classifies it; the driver only lists the links.

    `transient` is what the implementation's default retry classifier says of it.
    """

    chain: list[Link]
    transient: NotRequired[bool]


class NodeRun(TypedDict):
    """One run of a node's or a branch's body, as it began, with the state that it was given.

    `graph` is the name of the subgraph, and null in the outermost graph. `fan_out_index` and `branch_name` are those of
    the innermost instance and branch around it. `in_flight` counts the unfinished runs of this node, this one included.
    """

    graph: str | None
    node: str
    state: dict[str, Any]
    attempt_index: int
    fan_out_index: int | None
    branch_name: str | None
    in_flight: int


class MetadataRead(TypedDict):
    """The invocation metadata that a node's attempt saw, and whether an entry could be added to that mapping."""

    node: str
    attempt_index: int
    value: dict[str, Any]
    mutable: bool


CHANNELS = [
    Channel("compile_error", Error, "Why the graph could not be built.", at="setup"),
    Channel("compile_warnings", list[str], "The category of each warning that compiling gave.", at="setup"),
    Channel("parameters", dict[str, Any], "The `implementation_name` that its spans report.", at="setup"),
    Channel("outcome", Literal["completed", "suspended", "errored", "crashed"], "How the step ended."),
    Channel("error", Error, "What the step raised."),
    Channel("state", dict[str, Any], "The state that the invocation completed or suspended with."),
    Channel("invocation_id", str, "The invocation's id."),
    Channel("correlation_id", str, "The invocation's correlation id."),
    Channel(
        "execution_order",
        list[str],
        "Each execution of a node of the outermost graph, unless middleware kept it from running. Retries count once.",
    ),
    Channel("node_runs", list[NodeRun], "Each run of a body, in any graph."),
    Channel("metadata_reads", list[MetadataRead], "What each read of the invocation metadata returned."),
]
