"""Calls to an LLM provider, and the mock that answers them."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from conformkit.suites.openarmature.areas.middleware.directives import Attempts, Backoff, RetryMiddleware
from conformkit.suites.openarmature.areas.wire.directives import Filler, MockReply
from conformkit.suites.openarmature.fixture.entries import Block, Directives, Input, Steps, Structural
from conformkit.suites.openarmature.scenario import CASE, EXPECTED

LLM_CALL = "llm_call"

MappingName = Literal["openai", "anthropic", "gemini", "streaming_unsupported_stub"]


class _Written(Struct, frozen=True, omit_defaults=True):
    """Keys are closed and values are left open, since a fixture may send a malformed message on purpose."""


class ImageSource(_Written, frozen=True):
    type: str | None = None
    url: str | None = None
    base64_data: str | None = None
    base64_data_synthetic: Filler | None = None


class ContentBlock(_Written, frozen=True):
    type: str
    text: str | None = None
    source: ImageSource | None = None
    media_type: str | None = None
    detail: str | None = None
    signature: str | None = None
    data: str | None = None


class ToolCall(_Written, frozen=True):
    id: str
    name: str
    arguments: dict[str, Any] | None
    signature: str | None = None


class Message(_Written, frozen=True):
    role: Literal["system", "user", "assistant", "tool"]
    content: str | list[ContentBlock] | None = None
    content_repeat: Filler | None = None
    tool_calls: list[ToolCall] | None = None
    tool_call_id: str | None = None


class Function(Struct, frozen=True):
    name: str = ""
    description: str = ""
    parameters: dict[str, Any] = {}


class Tool(Function, frozen=True):
    """A tool as llm-provider §4 has it, or under `function` as OpenAI's wire does."""

    type: Literal["function"] | None = None
    function: Function | None = None


class ForceTool(Struct, frozen=True):
    type: Literal["tool"]
    name: str


class Config(_Written, frozen=True):
    temperature: float | None = None
    max_tokens: int | None = None
    top_p: float | None = None
    seed: int | None = None
    frequency_penalty: float | None = None
    presence_penalty: float | None = None
    stop_sequences: list[str] | None = None
    extras: dict[str, Any] | None = None


class Reask(Struct, frozen=True):
    """The correction, with `{output_content}` and `{error_message}` filled in from the error (§5.11)."""

    template: str


class CallClassifier(Struct, frozen=True):
    transient_categories: list[str]


class CallRetry(Struct, frozen=True):
    max_attempts: Attempts = 3
    classifier: CallClassifier | None = None
    backoff: Backoff | None = None
    per_attempt_override: list[Config] | None = None
    reask: Reask | None = None


class Call(Struct, frozen=True):
    """The arguments of `complete()`."""

    messages: list[Message] | None = None
    tools: list[Tool] | None = None
    config: Config | None = None
    response_schema: dict[str, Any] | None = None
    tool_choice: str | ForceTool | None = None
    retry: CallRetry | None = None
    stream: bool = False


class Capabilities(Struct, frozen=True):
    supports_image_input: bool = True
    supports_native_response_format: bool = True
    supports_native_structured_output: bool = True


class HealthEndpoint(MockReply, frozen=True):
    path: str = "/v1/models"


class MockProvider(Struct, frozen=True):
    """The provider is bound to the first `model` that a reply names, or else to its mapping's test model."""

    responses: list[MockReply] = []
    capabilities: Capabilities = Capabilities()
    health_endpoint: HealthEndpoint | None = None


DIRECTIVES: Directives = {
    "llm-provider": [
        Steps("calls", CASE, LLM_CALL, help="Calls on one provider, made in this order."),
        Steps("call", CASE, LLM_CALL, section="5.11", help="The case's one call on the provider."),
        Structural("name", LLM_CALL, str, section="4", help="Names the call."),
        Structural("description", LLM_CALL, str, section="4", help="Says what the call is for."),
        Block("expected", LLM_CALL, EXPECTED, section="4", help="The assertions on this call."),
        Input("mapping", CASE, MappingName, help="The wire mapping under test. It is OpenAI's unless one is named."),
        Input("mock_provider", CASE, MockProvider, section="5.11", help="The replies, one for each request."),
        Input("operation", LLM_CALL, Literal["complete", "ready"], help="The provider's operation to call."),
        Input("messages", LLM_CALL, list[Message], help="The conversation."),
        Input("tools", LLM_CALL, list[Tool], help="The tools that the model may call."),
        Input("config", LLM_CALL, Config, help="The sampling parameters, and `extras` beside them."),
        Input("response_schema", LLM_CALL, dict[str, Any], help="The JSON Schema that the answer must fit."),
        Input("tool_choice", LLM_CALL, str | ForceTool, help="`auto`, `required`, `none`, or the tool to call."),
        Input("stream", LLM_CALL, bool, help="Asks for the answer as a stream."),
        Input("concurrent_calls", LLM_CALL, Annotated[int, Meta(ge=2, le=100)], help="So many such calls at once."),
        Input("retry", LLM_CALL, CallRetry, section="5.11", help="Retries within the call."),
        Input("retry_middleware", LLM_CALL, RetryMiddleware, help="Puts retry middleware around the call."),
    ],
}
