"""What a node asks of an LLM or a tool, and the mocks that answer it (§5.1, §5.5)."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal

from msgspec import Struct

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.areas.llm.directives import Call
from conformkit.suites.openarmature.areas.wire.directives import LiteralError, MockReply, Status, literal_error_faults
from conformkit.suites.openarmature.fixture.entries import Complaint, Directives, Input
from conformkit.suites.openarmature.fixture.shapes import dated
from conformkit.suites.openarmature.scenario import CASE, NODE


class CallsLlm(Call, frozen=True):
    """Without `messages` it sends the active prompt's. With `response` it is answered with that text, not by a mock."""

    model: str = "test-model"
    response: str | None = None
    stores_response_in: str | None = None


class CallsLlmFromWrapper(CallsLlm, frozen=True):
    """With `await_event_delivery`, the wrapper goes on only when every observer has had the call's event."""

    phase: Literal["pre", "post"] = "pre"
    await_event_delivery: Annotated[bool, dated(since="0.118.0")] = False


class ProviderSettings(Struct, frozen=True):
    """How the nodes' provider is constructed. `genai_system` is the name that it reports itself by."""

    type: Literal["openai_compatible"] = "openai_compatible"
    genai_system: str = "openai"


class LlmReply(MockReply, frozen=True):
    """`raises` sets the error's literal type and message. The status still decides its category."""

    raises: Annotated[LiteralError | None, dated(since="0.116.0")] = None


class MockCapabilities(Struct, frozen=True):
    """What the mock's server is declared to support."""

    supports_native_response_format: bool = True


class MockLlm(Struct, frozen=True):
    """The long form of `mock_llm`. The short one is its `responses` alone."""

    responses: Annotated[list[LlmReply], dated(since="0.119.0")] = []
    capabilities: Annotated[MockCapabilities, dated(since="0.119.0")] = MockCapabilities()


class StreamFailure(Struct, frozen=True):
    """The status that a stream fails with."""

    status: Status


class Chunk(Struct, frozen=True, omit_defaults=True):
    """A chunk of OpenAI's stream, or with `error` the point at which the stream fails."""

    id: str | None = None
    object: str | None = None
    created: int | None = None
    model: str | None = None
    choices: list[dict[str, Any]] | None = None
    usage: Any = None
    error: StreamFailure | None = None


class WireAttempts(Struct, frozen=True):
    """The chunks of each attempt of one streamed call that is retried."""

    wire_attempts: list[list[Chunk]]


class ToolFailure(Struct, frozen=True):
    """An exception for a mock tool to raise, of a class with this name."""

    error_type: str
    message: str = ""


class MockTool(Struct, frozen=True):
    """What a tool does when it is run: one of the two."""

    returns: Any = None
    raises: ToolFailure | None = None


class CallsTool(Struct, frozen=True):
    """One execution of a tool. It has a `tool_call_id` when a model asked for it."""

    tool_name: str
    mock_tool: MockTool
    tool_call_id: str | None = None
    arguments: dict[str, Any] | None = None
    stores_result_in: str | None = None


def _stores_nothing(call: Json) -> Iterator[str]:
    if "stores_response_in" in call:
        yield "A wrapper's response is not written to the state. Remove `stores_response_in`."


def _one_outcome(call: Json) -> Iterator[str]:
    if len(call["mock_tool"]) != 1:
        yield "`mock_tool` needs one of `returns` and `raises`."


def _reply_faults(mock: Json) -> Iterator[Complaint]:
    within, replies = ((), mock) if isinstance(mock, list) else (("responses",), mock.get("responses", []))
    for index, reply in enumerate(replies):
        yield from (((*within, index), message) for message in literal_error_faults(reply))


DIRECTIVES: Directives = {
    "observability": [
        Input(
            "calls_llm",
            NODE,
            CallsLlm,
            section="5.1",
            help="Calls `complete()`, and may store the answer's text in a field.",
        ),
        Input(
            "calls_llm_from_wrapper",
            NODE,
            CallsLlmFromWrapper,
            rule=_stores_nothing,
            section="5.1",
            help="Calls `complete()` from middleware, before or after the node.",
        ),
        Input("calls_tool", NODE, CallsTool, rule=_one_outcome, help="Runs a mock tool in a tool-call scope."),
        Input(
            "mock_llm",
            CASE,
            list[LlmReply] | MockLlm,
            rule=_reply_faults,
            section="5.5",
            help="The LLM's replies, one for each request, alone or beside its `capabilities`.",
        ),
        Input(
            "mock_llm_stream",
            CASE,
            list[list[Chunk] | WireAttempts],
            help="The chunks of each streamed call, or of each of its attempts.",
        ),
        Input("provider", CASE, ProviderSettings, help="How the LLM provider is constructed."),
    ],
}
