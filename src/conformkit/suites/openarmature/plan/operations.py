"""Operations: what a node's body, or a scripted middleware, does. They run in order, and build one partial update."""

from typing import Annotated, Any, Literal, TypeAlias

from conformkit.suites.openarmature.plan.features import Record, feature
from conformkit.suites.openarmature.plan.providers import (
    CallRetry,
    EmbeddingConfig,
    LlmConfig,
    Message,
    NamedTool,
    RerankConfig,
    Tool,
)
from conformkit.suites.openarmature.plan.values import Expression, Failure, Test


class _Operation(Record, tag_field="op"):
    family = "op"


class Write(_Operation, tag="write"):
    """Writes each expression's value to that field of the update."""

    update: dict[str, Expression]


class Spell(Record):
    """So many `runs` that raise `error`, or raise nothing if it is null."""

    runs: int
    error: Failure | None


class Raise(_Operation, tag="raise"):
    """Raises `error`, unless that is null. Its first runs follow the `schedule` instead.

    Each such operation counts its own runs, apart for each fan-out instance and branch. It counts them over the whole
    Plan, or anew for each correlation id, or anew for each step.
    """

    error: Failure | None
    schedule: Annotated[list[Spell], feature("raise:schedule")] = []
    counted_per: Annotated[Literal["plan", "correlation_id", "step"], feature("raise:recount")] = "plan"


class Sleep(_Operation, tag="sleep"):
    """Waits, and lets other work run. If it is cancelled, `on_cancel` runs before the cancellation goes on."""

    ms: float
    on_cancel: Annotated["list[Operation]", feature("sleep:on_cancel")] = []


class If(_Operation, tag="if"):
    """Runs `then` if the test holds, and else `otherwise`."""

    test: Test
    then: "list[Operation]"
    otherwise: "list[Operation]" = []


class Next(_Operation, tag="next"):
    """In a script: calls the rest of the chain, and writes the update that it returns.

    The chain is given the script's state or, with `changes`, a copy in which those fields have those values. If it
    raises and `on_error` is not null, those operations run and the error is dropped.
    """

    on_error: "list[Operation] | None" = None
    changes: Annotated[dict[str, Any], feature("next:changes")] = {}


class Keep(_Operation, tag="keep"):
    """In a script: makes the value the `kept` one for all that the rest of the chain runs, in subgraphs too."""

    value: Expression


class Mark(_Operation, tag="mark"):
    """Adds the text to `middleware_log`."""

    text: str


class Complete(_Operation, tag="complete"):
    """Calls `complete()` on the Plan's provider of this index, and adds the response to `llm_responses`.

    A null argument is not passed, and null `messages` are those of the active prompt. The answer's text, or that of its
    text blocks joined, or else "", is written to the field `into`. If the call is `watched`, `llm_arguments` gets its
    arguments before and after, and `refused_at_construction` is set if building a message already raises.
    """

    provider: int
    messages: list[Message] | None
    tools: Annotated[list[Tool] | None, feature("complete:tools")] = None
    tool_choice: Annotated[str | NamedTool | None, feature("complete:tool_choice")] = None
    config: LlmConfig | None = None
    response_schema: Annotated[dict[str, Any] | None, feature("complete:response_schema")] = None
    retry: Annotated[CallRetry | None, feature("complete:retry")] = None
    stream: Annotated[bool, feature("complete:stream")] = False
    into: str | None = None
    watched: bool = False


class Ready(_Operation, tag="ready"):
    """Calls `ready()` on the provider."""

    provider: int


class Embed(_Operation, tag="embed"):
    """Calls `embed()`, and writes the response as JSON data to `into`.

    Null `input` is the active prompt's first text.
    """

    provider: int
    input: list[str] | None
    config: EmbeddingConfig | None = None
    into: str | None = None


class Rerank(_Operation, tag="rerank"):
    """Calls `rerank()`, and writes the response as JSON data to `into`.

    A null `query` is as a null `input` to `embed`.
    """

    provider: int
    query: str | None
    documents: list[str]
    top_k: int | None = None
    config: RerankConfig | None = None
    into: str | None = None


class RunTool(_Operation, tag="run_tool"):
    """Evaluates `result` within the implementation's scope for a tool call, and writes the value to `into`."""

    name: str
    result: Expression
    call_id: str | None = None
    arguments: dict[str, Any] | None = None
    into: str | None = None


class PromptKey(Record):
    """What a prompt is fetched by. A null `label` is not passed."""

    name: str
    label: str | None = None


class UsePrompt(_Operation, tag="use_prompt"):
    """Gets and renders `members` from the Plan's `node_prompts`. The one at `active` is active until the node ends.

    With a `group` name, so is the group of them all.
    """

    members: list[PromptKey]
    variables: dict[str, Any] | None = None
    active: int = 0
    group: Annotated[str | None, feature("prompt:group")] = None


class SetMetadata(_Operation, tag="set_metadata"):
    """Adds entries to the invocation metadata."""

    entries: dict[str, Expression]


class ReadMetadata(_Operation, tag="read_metadata"):
    """Reads the invocation metadata, adds the reading to `metadata_reads`, and writes the entries to `into`."""

    into: str


class QueryObserver(_Operation, tag="query_observer"):
    """Calls a method of one of the Plan's `queryables`, and adds the call to `observer_queries`.

    The field `into` gets the result, with `{}` for null, or with `absence` whether the result is null.
    """

    observer: str
    method: Literal["get_count", "get_snapshot", "get_bucket_for_current_invocation", "drop"]
    into: str | None = None
    absence: bool = False


class DrainEvents(_Operation, tag="drain_events"):
    """Calls `drain_events_for` with `invocation_id`, or else with this invocation's.

    Null `timeout_seconds` is passed, and means no limit. If it is `recorded`, `node_drains` gets the summary under the
    node's name, with the events of that invocation that the observer `snapshot` has kept by then.
    """

    timeout_seconds: float | None = None
    recorded: bool = False
    snapshot: str | None = None
    invocation_id: Annotated[str | None, feature("drain_events:invocation_id")] = None


class Suspend(_Operation, tag="suspend"):
    """Calls `suspend` with this descriptor."""

    signal_id: str
    metadata: Any = None
    mark_node_completed: bool = True


class SaveSession(_Operation, tag="save_session"):
    """Saves the session, with the update so far. The store's calls meanwhile are `requested_by` this node."""


class Log(_Operation, tag="log"):
    """Logs the message with the language's usual logger."""

    level: Literal["DEBUG", "INFO", "WARNING", "ERROR", "CRITICAL"]
    message: str


class EmitSpan(_Operation, tag="emit_span"):
    """Starts and ends a span through OpenTelemetry's global tracer provider."""

    name: str


class Plugged(_Operation, tag="plugin"):
    """A directive that a plug-in adds for the fixtures of `directory`, with its written value."""

    directory: str
    name: Annotated[str, feature("plugin:{}")]
    value: Any


Operation: TypeAlias = (
    Write
    | Raise
    | Sleep
    | If
    | Next
    | Keep
    | Mark
    | Complete
    | Ready
    | Embed
    | Rerank
    | RunTool
    | UsePrompt
    | SetMetadata
    | ReadMetadata
    | QueryObserver
    | DrainEvents
    | Suspend
    | SaveSession
    | Log
    | EmitSpan
    | Plugged
)
