"""The whole type of each event, under the field names of graph-engine §6.

A field with a default may be left out, or be null. That is no fault of the driver: it reports what the event has, and
the judge says whether the spec allows it. Fields beyond these are let through.
"""

from typing import Any, Literal, TypeAlias, get_args

from msgspec import Struct

from conformkit.suites.openarmature.areas.graphs.channels import Error
from conformkit.suites.openarmature.areas.llm.channels import ReportedMessage, Usage
from conformkit.suites.openarmature.areas.suspension.channels import Descriptor


class _Event(Struct, tag=True, kw_only=True):
    node_name: str | None = None
    namespace: list[str] | None = None
    attempt_index: int | None = None
    fan_out_index: int | None = None
    branch_name: str | None = None
    fan_out_index_chain: list[int | None] | None = None
    branch_name_chain: list[str | None] | None = None
    invocation_id: str | None = None
    correlation_id: str | None = None


class FanOutConfig(Struct):
    """A fan-out's settings, as resolved at its entry. A null `concurrency` is unbounded."""

    item_count: int | None = None
    concurrency: int | None = None
    error_policy: str | None = None
    parent_node_name: str | None = None


class ParallelBranchesConfig(Struct):
    """`branch_names` are those declared, and `branch_count` is how many were dispatched."""

    branch_names: list[str] | None = None
    branch_count: int | None = None
    error_policy: str | None = None
    parent_node_name: str | None = None


class NodeEvent(_Event, kw_only=True):
    """An attempt at a node began or ended. `namespace` ends with the node's own name."""

    node_name: str
    namespace: list[str]
    phase: Literal["started", "completed", "suspended"]
    step: int | None = None
    pre_state: dict[str, Any] | None = None
    post_state: dict[str, Any] | None = None
    parent_states: list[dict[str, Any]] | None = None
    error: Error | None = None
    descriptor: Descriptor | None = None
    fan_out_config: FanOutConfig | None = None
    parallel_branches_config: ParallelBranchesConfig | None = None


class Delivery(NodeEvent, tag="NodeEvent", kw_only=True):
    """A node event, with the name of the `observer` that was given it."""

    observer: str


class CaughtCause(Struct):
    """One link of a caught error's chain."""

    category: str | None = None
    message: str | None = None
    carrier: bool | None = None


class CaughtException(Struct):
    """What failure isolation caught (pipeline-utilities §6.3)."""

    category: str | None = None
    message: str | None = None
    chain: list[CaughtCause] | None = None


class FailureIsolatedEvent(_Event, kw_only=True):
    """Failure isolation caught an error, and returned the partial update `post_state` in its place."""

    event_name: str | None = None
    pre_state: dict[str, Any] | None = None
    post_state: dict[str, Any] | None = None
    caught_exception: CaughtException | None = None


class MetadataAugmentationEvent(_Event, kw_only=True):
    """`entries` were added to the invocation metadata (observability §3.4)."""

    entries: dict[str, Any] | None = None


class CheckpointSavedEvent(_Event, kw_only=True):
    """The checkpointer accepted a record (pipeline-utilities §10.8)."""

    step: int | None = None


class CheckpointMigratedEvent(_Event, kw_only=True):
    """The record that the invocation resumes from went through so many migrations."""

    from_version: str | None = None
    to_version: str | None = None
    chain_length: int | None = None


class PromptIdentity(Struct):
    """The prompt that was active during a call."""

    name: str | None = None
    version: str | None = None
    label: str | None = None
    template_hash: str | None = None
    rendered_hash: str | None = None


class GroupIdentity(Struct):
    """The group of prompts that was active during a call."""

    group_name: str | None = None


class _Call(_Event, kw_only=True):
    call_id: str | None = None
    caller_invocation_metadata: dict[str, Any] | None = None


class _ProviderCall(_Call, kw_only=True):
    provider: str | None = None
    model: str | None = None
    latency_ms: float | None = None
    request_params: dict[str, Any] | None = None
    request_extras: dict[str, Any] | None = None
    active_prompt: PromptIdentity | None = None
    active_prompt_group: GroupIdentity | None = None


class _LlmCall(_ProviderCall, kw_only=True):
    input_messages: list[ReportedMessage] | None = None
    token_budget: dict[str, int | None] | None = None
    structured_output_path: str | None = None
    output_content: str | None = None
    finish_reason: str | None = None
    usage: Usage | None = None
    response_id: str | None = None
    response_model: str | None = None


class LlmCompletionEvent(_LlmCall, kw_only=True):
    """A call of `complete()` returned."""

    output_tool_calls: list[dict[str, Any]] | None = None


class LlmFailedEvent(_LlmCall, kw_only=True):
    """A call of `complete()` raised."""

    error_category: str | None = None
    error_type: str | None = None
    error_message: str | None = None


class LlmRetryAttemptEvent(LlmFailedEvent, kw_only=True):
    """One attempt within a call of `complete()` ended, for an implementation that has such an event."""

    llm_attempt_index: int | None = None


class LlmTokenEvent(_Call, kw_only=True):
    """A streamed call received a piece of its answer."""

    provider: str | None = None
    model: str | None = None
    chunk_index: int | None = None
    delta_kind: str | None = None
    delta: str | None = None


class EmbeddingEvent(_ProviderCall, kw_only=True):
    """A call of `embed()` returned."""

    input_strings: list[str] | None = None
    input_count: int | None = None
    dimensions: int | None = None
    output_vectors: list[list[float]] | None = None
    usage: dict[str, int | None] | None = None
    response_id: str | None = None
    response_model: str | None = None


class _ProviderFailure(_ProviderCall, kw_only=True):
    error_category: str | None = None
    error_type: str | None = None
    error_message: str | None = None


class EmbeddingFailedEvent(_ProviderFailure, kw_only=True):
    """A call of `embed()` raised."""

    input_strings: list[str] | None = None


class ScoredDocument(Struct):
    """One result of a rerank call."""

    index: int | None = None
    relevance_score: float | None = None
    document: str | None = None


class RerankEvent(_ProviderCall, kw_only=True):
    """A call of `rerank()` returned."""

    query: str | None = None
    documents: list[str] | None = None
    document_count: int | None = None
    top_k: int | None = None
    result_count: int | None = None
    output_results: list[ScoredDocument] | None = None
    usage: dict[str, int | None] | None = None
    response_id: str | None = None
    response_model: str | None = None


class RerankFailedEvent(_ProviderFailure, kw_only=True):
    """A call of `rerank()` raised."""

    query: str | None = None
    documents: list[str] | None = None
    document_count: int | None = None
    top_k: int | None = None


class _ToolCall(_Call, kw_only=True):
    tool_name: str | None = None
    tool_call_id: str | None = None
    arguments: dict[str, Any] | None = None
    latency_ms: float | None = None


class ToolCallEvent(_ToolCall, kw_only=True):
    """A tool returned."""

    result: Any = None


class ToolCallFailedEvent(_ToolCall, kw_only=True):
    """A tool raised."""

    error_type: str | None = None
    error_message: str | None = None


class OtherEvent(Struct, tag=True):
    """An event of a type that is not listed here, under its own `name`."""

    name: str


AnyEvent: TypeAlias = (
    NodeEvent
    | FailureIsolatedEvent
    | MetadataAugmentationEvent
    | CheckpointSavedEvent
    | CheckpointMigratedEvent
    | LlmCompletionEvent
    | LlmFailedEvent
    | LlmRetryAttemptEvent
    | LlmTokenEvent
    | EmbeddingEvent
    | EmbeddingFailedEvent
    | RerankEvent
    | RerankFailedEvent
    | ToolCallEvent
    | ToolCallFailedEvent
    | OtherEvent
)

EVENT_TYPES = frozenset(kind.__name__ for kind in get_args(AnyEvent))
