"""How compiling and each step ended."""

from typing import Any, Literal, NotRequired, TypedDict

from conformkit.suites.openarmature.observation import Channel


class Link(TypedDict):
    """One exception. A `carrier` is the engine's wrapper around a node's failure; `fields` are what it exposes."""

    type: str
    category: str | None
    message: str
    carrier: bool
    node: NotRequired[str]
    fields: dict[str, Any]


class Error(TypedDict):
    """A raised error and its causes, outermost first. The judge classifies it; the driver only lists the links."""

    chain: list[Link]
    transient: NotRequired[bool]


class NodeRun(TypedDict):
    """One run of a node's body, and the state that it was given. `graph` is null for the outermost one."""

    graph: str | None
    node: str
    state: dict[str, Any]
    attempt_index: int
    fan_out_index: int | None
    branch_name: str | None
    in_flight: int


class MetadataRead(TypedDict):
    node: str
    attempt_index: int
    value: dict[str, Any]
    mutable: bool


CHANNELS = [
    Channel("compile_error", Error, "Why the graph could not be built. Each step then has it too.", at="setup"),
    Channel("compile_warnings", list[str], "The category of each warning that compiling gave.", at="setup"),
    Channel("parameters", dict[str, Any], "The values that `harness_parameterized` names.", at="setup"),
    Channel("outcome", Literal["completed", "suspended", "errored", "crashed"], "How the step ended."),
    Channel("error", Error, "What the step raised."),
    Channel("state", dict[str, Any], "The state that the invocation completed or suspended with."),
    Channel("invocation_id", str, "The invocation's id."),
    Channel("correlation_id", str, "The invocation's correlation id."),
    Channel("execution_order", list[str], "Each execution of a node of the outermost graph. Retries count once."),
    Channel("node_runs", list[NodeRun], "Each run of a node's body. `in_flight` counts that node's unfinished runs."),
    Channel("metadata_reads", list[MetadataRead], "What each read of the invocation metadata returned."),
]
