"""What stands around a Plan's graphs for all of its steps: observers, stores and prompt backends."""

from typing import Annotated, Any, Literal, NotRequired, Required, TypeAlias, TypedDict

from conformkit.suites.openarmature.plan.features import Record, feature
from conformkit.suites.openarmature.plan.providers import ContentBlock
from conformkit.suites.openarmature.plan.values import Expression, Failure

StoreKind: TypeAlias = Literal["in_memory", "sqlite"]


class Observer(Record):
    """An observer of node events, subscribed to `phases` unless that is null. It ignores other events.

    It is passed to each invocation if `per_invocation`, and otherwise graphs attach it. Given an event, it adds it to
    `deliveries` and waits for `pause_ms[step]`. It then raises if it `raises`, and otherwise keeps the event in
    `observer_events`.

    If it `mutates`, it first tries to set a field of each state in the event, and notes in `states_changed` whether
    that took. With a `successor`, at its first event it has itself removed from the outermost graph and that observer
    attached in its place.
    """

    name: str
    per_invocation: bool
    phases: list[Literal["started", "completed", "suspended"]] | None
    pause_ms: list[float]
    raises: bool
    mutates: Annotated[bool, feature("observer:mutates")] = False
    successor: Annotated[str | None, feature("observer:successor")] = None


class Collector(Record):
    """An observer for each invocation, which keeps the events of these `types` in `collected_events`.

    Unless `caller_metadata` is null, it opts in to `caller_invocation_metadata`, or out. Each such mapping that it is
    given goes to `metadata_snapshots`. Unless `phases` is null, it subscribes to those alone.
    """

    name: str
    types: list[str]
    caller_metadata: Annotated[bool | None, feature("collector:caller_metadata")] = None
    phases: Annotated[list[Literal["started", "completed", "suspended"]] | None, feature("collector:phases")] = None


class Queryable(Record):
    """An observer for each invocation, which nodes can query. One object serves all steps.

    An `event_counter` counts node events for `get_count`. A `typed_event_counter` counts all events, and `get_snapshot`
    gives `{total, breakdown}` by type. A `per_invocation_accumulator` has a bucket for each invocation until `drop`,
    which maps each node's name to a list of its events' `{invocation_id, phase}`.
    """

    name: str
    behavior: Literal["event_counter", "typed_event_counter", "per_invocation_accumulator"]


class OtelSettings(TypedDict, total=False):
    """Settings of the OpenTelemetry observer. One that is left out keeps the implementation's default."""

    disable_llm_spans: bool
    disable_provider_payload: bool
    disable_genai_semconv: bool
    enable_metrics: bool
    payload_byte_cap: int


class Otel(Record):
    """The implementation's OpenTelemetry observer, attached to the outermost graph, with its log bridge.

    With null `settings` there is only the bridge.
    A driver that records none of `spans`, `log_records` and `metrics` may leave it out. With `global_provider`, the
    process also has a global tracer provider, whose spans go to `global_spans`.

    For each of `trial_caps`, construct one more observer with that `payload_byte_cap`, and list the cap in
    `caps_refused` if that raises. With `no_meter_provider`, configure none, for the observer or for the process.
    """

    settings: OtelSettings | None
    detached_subgraphs: Annotated[list[str], feature("otel:detached")] = []
    detached_fan_outs: Annotated[list[str], feature("otel:detached")] = []
    global_provider: Annotated[bool, feature("otel:global_provider")] = False
    trial_caps: Annotated[list[int], feature("otel:trial_caps")] = []
    no_meter_provider: Annotated[bool, feature("otel:no_meter_provider")] = False


class LangfuseSettings(TypedDict, total=False):
    """Settings of the Langfuse observer. One that is left out keeps the implementation's default."""

    disable_llm_spans: bool
    disable_provider_payload: bool
    disable_state_payload: bool
    payload_byte_cap: int
    detached_subgraphs: list[str]
    detached_fan_outs: list[str]
    accept_shared_provider: bool


class LangfuseClient(Record):
    """A recording client that is bound to a tracer provider, as the real one is.

    The implementation builds it from `credentials`, or the driver supplies it on the `global` provider or an `isolated`
    one. With `earlier`, a client for the same key exists already on such a provider, and is what the SDK hands back.
    """

    source: Literal["credentials", "global", "isolated"]
    earlier: Literal["global", "isolated"] | None = None


class Langfuse(Record):
    """The implementation's Langfuse observer, for each invocation, on one client that records in memory.

    A driver that does not record `langfuse_traces` may leave it out. The expressions are its two hooks on the state.
    If the implementation refuses to build it, the steps run without it, and that error is the outcome of each.
    """

    settings: LangfuseSettings
    trace_input_from_state: Expression | None = None
    trace_output_from_state: Expression | None = None
    client: Annotated[LangfuseClient | None, feature("langfuse:client")] = None


class Migration(Record):
    """A migration of a stored state. It raises `error`, or else returns the state with the fields of `update` set."""

    from_version: str
    to_version: str
    update: dict[str, Expression] = {}
    error: Failure | None = None


class NodePosition(TypedDict):
    """A completed attempt at a node. `namespace` names the nodes around this one."""

    namespace: list[str]
    node_name: str
    step: int
    attempt_index: int
    fan_out_index: NotRequired[int | None]


class InstanceProgress(TypedDict):
    """How far one instance of a fan-out has come: its `state` is `not_started`, `in_flight` or `completed`."""

    state: str
    result: NotRequired[Any]
    result_is_error: bool
    completed_inner_positions: NotRequired[list[NodePosition]]


class FanOutProgress(TypedDict):
    """A fan-out in flight. Each enclosing instance has a `namespace`, a `fan_out_node_name` and a `fan_out_index`."""

    fan_out_node_name: str
    namespace: list[str]
    instance_count: int
    instances: list[InstanceProgress]
    enclosing_fan_out_lineage: NotRequired[list[dict[str, Any]]]


class SeededCheckpoint(TypedDict):
    """A checkpoint record (pipeline-utilities §10.2), but for the time of its saving."""

    invocation_id: str
    correlation_id: str
    state: dict[str, Any]
    completed_positions: list[NodePosition]
    parent_states: list[dict[str, Any]]
    fan_out_progress: list[FanOutProgress]
    schema_version: str


class Checkpoints(Record):
    """The outermost graph's checkpointer, which holds the `seed` from the start.

    With `flush_every`, it batches so many saves from inside a fan-out. With `runtime_version`, each initial state is of
    a subclass of the graph's that has this schema version.
    """

    store: Annotated[StoreKind, feature("checkpoints:{}")]
    flush_every: Annotated[int | None, feature("checkpoints:batching")] = None
    seed: Annotated[SeededCheckpoint | None, feature("checkpoints:seed")] = None
    migrations: Annotated[list[Migration], feature("checkpoints:migrations")] = []
    runtime_version: Annotated[str | None, feature("checkpoints:runtime_version")] = None


class SeededSession(Record):
    """A session that the store holds from the start."""

    session_id: str
    state: dict[str, Any]
    schema_version: str


class SessionStore(Record):
    """A session store.

    The calls that it `fails` raise a plain error. A session keeps only `fields`, unless that is null.
    """

    store: Annotated[StoreKind, feature("sessions:{}")]
    fails: list[Literal["load", "save"]] = []
    auto_save: bool = True
    fields: list[str] | None = None
    seed: SeededSession | None = None


class Sessions(Record):
    """The outermost graph's session store, if it has one, and its migrations of sessions."""

    store: SessionStore | None
    migrations: Annotated[list[Migration], feature("sessions:migrations")] = []


class Segment(TypedDict, total=False):
    """A part of a chat template: a `role` with its `content`, or a `placeholder`."""

    role: Literal["system", "user", "assistant"]
    content: str | list[ContentBlock]
    placeholder: str


class StoredPrompt(TypedDict, total=False):
    """A prompt with a `template` or a `chat_template`. `token_budget` is raw configuration, which may be malformed."""

    name: Required[str]
    version: Required[str]
    label: Required[str]
    template: str
    chat_template: list[Segment]
    template_hash: str
    sampling: dict[str, Any]
    token_budget: Any
    observability_entities: dict[str, Any]
    metadata: dict[str, Any]


class PromptBackend(Record):
    """A backend in memory. If it is `unavailable`, each read of its source raises `prompt_store_unavailable`.

    If it is `caching`, a cache stands before the source, on a clock that begins at 0 and that only steps advance.
    """

    prompts: list[StoredPrompt]
    caching: Annotated[bool, feature("prompt:caching")] = False
    unavailable: bool = False


class PromptManager(Record):
    """A manager over these backends, in order. `labels` are the mapping of its label resolver.

    Construct it within the step that uses it, since the implementation may refuse to.
    """

    backends: list[str]
    labels: Annotated[dict[str, str] | None, feature("prompt:labels")] = None
    default_cache_ttl_seconds: Annotated[int | None, feature("prompt:caching")] = None
