"""Providers, what their calls are given, and the mock servers that answer them."""

from typing import Annotated, Any, Literal, Required, TypedDict

from conformkit.suites.openarmature.plan.features import Record, feature


class Reply(Record):
    """An HTTP response, sent after `delay_ms`. Each of `chunks` is a piece of the body, in UTF-8, flushed by itself.

    If it `ends` as `dropped`, the connection breaks after the last chunk. If as `refused`, it breaks before the status.
    If the request forces a tool, its name as a JSON string takes the place of the text `tool_name_in` in each chunk.
    """

    status: int = 200
    headers: dict[str, str] = {}
    chunks: list[str] = []
    delay_ms: float = 0
    ends: Literal["complete", "dropped", "refused"] = "complete"
    tool_name_in: str | None = None


class Credential(Record):
    """A header, or a parameter of the query, and the value that it must have."""

    within: Literal["header", "query"]
    name: str
    value: str


class Route(Record):
    """Gives each fitting request the next of its `replies`, or if it `repeats`, the first.

    A request fits if it has the `method`, one of the `paths` and one of the `credentials`. Null and empty ask nothing.

    Each of `batches` is a call that is sent in chunks, as the texts of each chunk. The chunks may arrive in any order,
    and take the call's replies in their own. A request carries a chunk if one of its body's members lists as many
    texts, each of which ends with the chunk's.
    """

    replies: list[Reply]
    method: str | None = None
    paths: list[str] = []
    credentials: list[Credential] = []
    repeats: bool = False
    batches: list[list[list[str]]] = []


class Mock(Record):
    """A server. A request goes to the first route that has its path, and is recorded under `operation`."""

    operation: Literal["llm", "embed", "rerank"]
    routes: list[Route]


class _Provider(Record, tag_field="kind", kw_only=True):
    family = "provider"

    mock: int
    model: str
    base_url: str | None
    api_key: str | None = None


class Limits(Record):
    """What a model can do. One of these is false."""

    images: bool
    streaming: bool
    structured_output: bool


class LlmProvider(_Provider, tag="llm", kw_only=True):
    """An LLM provider that is bound to `model`, speaks `wire`, and is answered by the Plan's mock of the index `mock`.

    `base_url` has no version: OpenAI's wire adds `/v1/chat/completions`. `genai_system` is the provider's name in
    events and spans, if not its wire's.
    """

    wire: Annotated[Literal["openai", "anthropic", "gemini"], feature("llm:{}")]
    genai_system: Annotated[str | None, feature("llm:genai_system")] = None
    limits: Annotated[Limits | None, feature("llm:limits")] = None


class RetrievalOptions(TypedDict, total=False):
    """Further settings of a provider, as retrieval-provider §8 names them."""

    chunk_size: int
    query_prefix: str
    document_prefix: str
    input_type_prompt_map: dict[str, str]


class EmbeddingProvider(_Provider, tag="embedding", kw_only=True):
    """An embedding provider. A null `base_url` leaves the vendor's own, whose requests the driver must intercept."""

    wire: Annotated[Literal["tei", "jina", "openai", "cohere"], feature("embedding:{}")]
    options: RetrievalOptions


class RerankProvider(_Provider, tag="rerank", kw_only=True):
    """A rerank provider. A null `base_url` leaves the vendor's own, whose requests the driver must intercept."""

    wire: Annotated[Literal["tei", "jina", "cohere"], feature("rerank:{}")]
    options: RetrievalOptions


Provider = LlmProvider | EmbeddingProvider | RerankProvider


class ImageSource(TypedDict, total=False):
    """Where an image is: at a `url`, or `inline`."""

    type: str
    url: str
    base64_data: str


class ContentBlock(TypedDict, total=False):
    """A block of a message's content (llm-provider §3.1)."""

    type: Required[str]
    text: str
    source: ImageSource
    media_type: str
    detail: str
    signature: str
    data: str


class ToolCall(TypedDict, total=False):
    """A call of a tool, in an assistant's message."""

    id: Required[str]
    name: Required[str]
    arguments: Required[dict[str, Any] | None]
    signature: str


class Message(TypedDict, total=False):
    """A message (llm-provider §3). It may break the spec's rules on purpose, so pass it on as it is."""

    role: Required[Literal["system", "user", "assistant", "tool"]]
    content: str | list[ContentBlock]
    tool_calls: list[ToolCall]
    tool_call_id: str


class Tool(TypedDict):
    """A tool that the model may call (llm-provider §4)."""

    name: str
    description: str
    parameters: dict[str, Any]


class NamedTool(Record):
    """The tool that the model must call."""

    name: str


class LlmConfig(TypedDict, total=False):
    """The runtime config of a call (llm-provider §6)."""

    temperature: float
    max_tokens: int
    top_p: float
    seed: int
    frequency_penalty: float
    presence_penalty: float
    stop_sequences: list[str]
    extras: dict[str, Any]


class CallRetry(Record):
    """Retries within one call (llm-provider §7.1). Each call of the backoff adds its attempt's index to `llm_backoffs`.

    `categories` are those to retry, if not the default ones. `reask` is the correction, in which the driver replaces
    `{output_content}` and `{error_message}` with those fields of the error. It adds the result to `llm_reasks`.
    """

    max_attempts: int
    backoff_seconds: float = 0
    categories: list[str] | None = None
    per_attempt_override: Annotated[list[LlmConfig] | None, feature("retry:override")] = None
    reask: Annotated[str | None, feature("retry:reask")] = None


class EmbeddingConfig(TypedDict, total=False):
    """The runtime config of an embedding call."""

    dimensions: int | None
    input_type: str | None
    extras: dict[str, Any]


class RerankConfig(TypedDict, total=False):
    """The runtime config of a rerank call."""

    return_documents: bool
    extras: dict[str, Any]
