"""The rules that hold at the `complete()` boundary, on the way out and on the way back (llm-provider §3, §5)."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import dropwhile

from conformkit.armature._http import ProviderInvalidRequest, ProviderInvalidResponse, ProviderUnsupportedContentBlock
from conformkit.armature.llm.messages import (
    AssistantMessage,
    ContentBlock,
    ForceTool,
    ImageBlock,
    ImageSourceInline,
    ImageSourceURL,
    Message,
    SystemMessage,
    TextBlock,
    Tool,
    ToolCall,
    ToolChoice,
    ToolMessage,
    UserMessage,
    blocks_of,
    is_blank,
)
from conformkit.armature.llm.request import Request
from conformkit.armature.llm.response import Response
from conformkit.armature.llm.schemas import require_object_schema
from conformkit.armature.llm.violations import violations


@dataclass(frozen=True, slots=True, kw_only=True)
class Capabilities:
    """What the bound model can do.

    Without `images` or `streaming`, a call that needs them is refused before it is sent. Without
    `structured_output`, a `response_schema` takes the mapping's fallback instead of the native field.
    """

    images: bool = True
    streaming: bool = True
    structured_output: bool = True


def validate_request(request: Request, capabilities: Capabilities) -> None:
    """Refuse a request that must not reach the provider."""
    for index, message in enumerate(request.messages):
        validate_message(message, place=f"messages[{index}]")
    require_order(request.messages)
    require_answered_calls(request.messages)
    require_valid_tools(request.tools)
    require_possible_choice(request.tool_choice, request.tools)
    require_capabilities(request, capabilities)


def validate_message(message: Message, *, place: str = "message") -> None:
    """Raise `provider_invalid_request` if a message breaks a rule of its role."""
    if problem := _message_problem(message):
        raise ProviderInvalidRequest(f"{place} ({message.role}) {problem}")
    for index, block in enumerate(blocks_of(message)):
        if problem := _block_problem(block, message):
            raise ProviderInvalidRequest(f"{place}.content[{index}] ({block.type}) {problem}")


def require_order(messages: Sequence[Message]) -> None:
    """System messages come first, the model does not open, and the last message is one for it to answer."""
    if not messages:
        raise ProviderInvalidRequest("messages is empty")
    if not isinstance(messages[0], SystemMessage | UserMessage):
        raise ProviderInvalidRequest(f"the first message must be system or user, not {messages[0].role}")
    if not isinstance(messages[-1], UserMessage | ToolMessage):
        raise ProviderInvalidRequest(f"the last message must be user or tool, not {messages[-1].role}")
    for index, message in dropwhile(lambda entry: isinstance(entry[1], SystemMessage), enumerate(messages)):
        if isinstance(message, SystemMessage):
            raise ProviderInvalidRequest(f"messages[{index}] is a system message, and those must come first")


def require_answered_calls(messages: Sequence[Message]) -> None:
    """Each tool message answers a call that an earlier assistant message made."""
    called: set[str] = set()
    for index, message in enumerate(messages):
        if isinstance(message, AssistantMessage):
            called.update(call.id for call in message.tool_calls or ())
        elif isinstance(message, ToolMessage) and message.tool_call_id not in called:
            raise ProviderInvalidRequest(
                f"messages[{index}] answers tool call {message.tool_call_id!r}, which no earlier message made"
            )


def require_valid_tools(tools: Sequence[Tool]) -> None:
    """Tools have distinct names and object schemas."""
    if repeated := _repeated(tool.name for tool in tools):
        raise ProviderInvalidRequest(f"tool names must be unique; repeated: {repeated}")
    for tool in tools:
        require_object_schema(tool.parameters, f"the parameters of tool {tool.name!r}")


def require_possible_choice(choice: ToolChoice | None, tools: Sequence[Tool]) -> None:
    """A choice that forces a call has a tool to call."""
    names = [tool.name for tool in tools]
    if choice == "required" and not names:
        raise ProviderInvalidRequest("tool_choice is 'required', but the call has no tools")
    if isinstance(choice, ForceTool) and choice.name not in names:
        raise ProviderInvalidRequest(f"tool_choice names {choice.name!r}, but the call's tools are {names}")


def require_capabilities(request: Request, capabilities: Capabilities) -> None:
    """What cannot be done is refused, never quietly done another way."""
    if request.stream and not capabilities.streaming:
        raise ProviderInvalidRequest("this provider's mapping does not support streaming; call it without `stream`")
    blocks = (block for message in request.messages for block in blocks_of(message))
    if not capabilities.images and any(isinstance(block, ImageBlock) for block in blocks):
        raise ProviderUnsupportedContentBlock(f"model {request.model!r} does not take images")


def validate_response(response: Response, tools: Sequence[Tool]) -> None:
    """A finished reply says something, and its tool calls can be run. A degraded one is returned as it is."""
    if response.finish_reason == "error":
        return
    calls = response.message.tool_calls or []
    if response.finish_reason == "stop" and not (calls or response.message.content):
        raise ProviderInvalidResponse("the reply has neither content nor tool calls", body=response.raw)
    if response.finish_reason == "tool_calls" and not calls:
        raise ProviderInvalidResponse("the reply finished for tool calls, and holds none", body=response.raw)
    if repeated := _repeated(call.id for call in calls):
        raise ProviderInvalidResponse(f"the reply repeats tool call ids: {repeated}", body=response.raw)
    for call in calls:
        if problem := _call_problem(call, tools):
            raise ProviderInvalidResponse(f"the reply's call of {call.name!r} {problem}", body=response.raw)


def _message_problem(message: Message) -> str | None:
    match message:
        case AssistantMessage(tool_calls=[*calls]) if calls:
            repeated = _repeated(call.id for call in calls)
            return f"repeats tool call ids: {repeated}" if repeated else None
        case ToolMessage():
            return None
    return None if message.content else "has no content"


def _block_problem(block: ContentBlock, message: Message) -> str | None:
    match block:
        case TextBlock(text="") if isinstance(message, UserMessage):
            return "has no text"
        case _ if is_blank(block):
            return "has no text"
        case ImageBlock(source=ImageSourceURL(url="") | ImageSourceInline(base64_data="")):
            return "has an empty source"
        case ImageBlock(source=ImageSourceInline(), media_type=media) if not (media or "").startswith("image/"):
            return f"is inline, so it needs a media_type such as image/png, not {media!r}"
    return None


def _call_problem(call: ToolCall, tools: Sequence[Tool]) -> str | None:
    schemas = {tool.name: tool.parameters for tool in tools}
    if not (call.id and call.name):
        return "lacks its id or its name"
    if call.arguments is None:
        return "has arguments that are not a JSON object"
    if call.name not in schemas:
        return f"names none of the call's tools, which are {list(schemas)}"
    found = violations(schemas[call.name], call.arguments)
    problems = [f"{each.problem} (at {each.pointer or '/'})" for each in found]
    return f"has arguments that do not fit its schema: {'; '.join(problems)}" if problems else None


def _repeated(names: Iterable[str]) -> list[str]:
    return [name for name, count in Counter(names).items() if count > 1]
