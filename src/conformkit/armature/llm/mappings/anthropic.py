"""The Anthropic Messages mapping (llm-provider §8.2)."""

from collections.abc import Mapping, Sequence
from typing import Any

from msgspec import Struct

from conformkit.armature._http import (
    ProviderInvalidRequest,
    canonical_json,
    read_as,
    reported_count,
    reported_text,
    with_extras,
)
from conformkit.armature.llm.config import RuntimeConfig
from conformkit.armature.llm.mappings.conventions import Json, present, require_an_answer, stripped, system_text, turns
from conformkit.armature.llm.messages import (
    AssistantBlock,
    AssistantMessage,
    ContentBlock,
    ForceTool,
    ImageSourceURL,
    RedactedThinkingBlock,
    TextBlock,
    ThinkingBlock,
    Tool,
    ToolCall,
    ToolChoice,
    ToolMessage,
    UserMessage,
    assistant_message,
    blocks_of,
)
from conformkit.armature.llm.request import Request
from conformkit.armature.llm.response import FinishReason, Response, Usage
from conformkit.armature.llm.structured import OutputSchema

_FINISH_REASONS: Mapping[str | None, FinishReason] = {
    "end_turn": "stop",
    "stop_sequence": "stop",
    "pause_turn": "stop",
    "max_tokens": "length",
    "tool_use": "tool_calls",
    "refusal": "content_filter",
}
_CHOICE_TYPES = {"auto": "auto", "required": "any", "none": "none"}
_UNSUPPORTED_FIELDS = ("seed", "frequency_penalty", "presence_penalty")
_ANSWER_TOOL = "structured_output"


def request_body(request: Request) -> Json:
    """The body of `POST /v1/messages`."""
    messages = (_message(turn) for turn in turns(stripped(request, _own_blocks)))
    managed = present(
        model=request.model,
        system=system_text(request.messages),
        messages=[message for message in messages if message["content"]],
        tools=[{"name": t.name, "description": t.description, "input_schema": t.parameters} for t in request.tools],
        tool_choice=request.tool_choice and _tool_choice(request.tool_choice),
        output_config=request.output and {"format": {"type": "json_schema", "schema": request.output.json}},
        stream=request.stream or None,
    )
    managed |= _sampling(request.config)
    # Extras set `output_config.effort` and `tool_choice.disable_parallel_tool_use` beside what the mapping puts there.
    shared = {"output_config", "tool_choice"}
    return with_extras(
        managed, request.config.extras, additive={"stop_sequences"}, shared=shared, implied={"stream": False}
    )


def _sampling(config: RuntimeConfig) -> Json:
    declared = config.declared()
    if "max_tokens" not in declared:
        raise ProviderInvalidRequest("Anthropic requires max_tokens; set it in the call's config")
    if unsupported := [name for name in _UNSUPPORTED_FIELDS if name in declared]:
        raise ProviderInvalidRequest(f"Anthropic does not support {', '.join(unsupported)}; leave it unset")
    return declared


def _message(turn: UserMessage | AssistantMessage | list[ToolMessage]) -> Json:
    if isinstance(turn, list):
        results = [{"type": "tool_result", "tool_use_id": m.tool_call_id, "content": m.content} for m in turn]
        return {"role": "user", "content": results}
    calls = (turn.tool_calls or []) if isinstance(turn, AssistantMessage) else []
    if isinstance(turn.content, str) and not calls:
        return {"role": turn.role, "content": turn.content}
    uses = [{"type": "tool_use", "id": call.id, "name": call.name, "input": call.arguments or {}} for call in calls]
    return {"role": turn.role, "content": [*map(_block, blocks_of(turn)), *uses]}


def _own_blocks(blocks: Sequence[AssistantBlock]) -> list[AssistantBlock]:
    """Anthropic signs all of its reasoning and none of its text, so text that is only a signature is another's."""
    return [
        block
        for block in blocks
        if not (isinstance(block, ThinkingBlock) and not block.signature)
        and not (isinstance(block, TextBlock) and not block.text)
    ]


def _block(block: ContentBlock) -> Json:
    match block:
        case TextBlock():
            return {"type": "text", "text": block.text}
        case ThinkingBlock():
            return {"type": "thinking", "thinking": block.text, "signature": block.signature}
        case RedactedThinkingBlock():
            return {"type": "redacted_thinking", "data": block.data}
    if isinstance(source := block.source, ImageSourceURL):
        return {"type": "image", "source": {"type": "url", "url": source.url}}
    return {"type": "image", "source": {"type": "base64", "media_type": block.media_type, "data": source.base64_data}}


def _tool_choice(choice: ToolChoice) -> Json:
    return {"type": "tool", "name": choice.name} if isinstance(choice, ForceTool) else {"type": _CHOICE_TYPES[choice]}


class _Text(Struct):
    text: str


class _Thinking(Struct):
    thinking: str
    signature: str | None = None


class _RedactedThinking(Struct):
    data: str


class _ToolUse(Struct):
    id: str = ""
    name: str = ""
    input: Any = None


class _Reply(Struct):
    content: list[dict[str, Any]]
    stop_reason: str | None = None


def read_response(raw: Any) -> Response:
    """The response in a reply. Entries that the spec has no block for, such as a server tool's, stay in `raw`."""
    reply = read_as(_Reply, raw)
    blocks = [block for entry in reply.content if (block := _read_block(entry))]
    uses = [read_as(_ToolUse, entry) for entry in reply.content if entry.get("type") == "tool_use"]
    calls = [ToolCall(id=use.id, name=use.name, arguments=_read_arguments(use.input)) for use in uses]
    response = Response(
        message=assistant_message(blocks, calls),
        finish_reason=_FINISH_REASONS.get(reply.stop_reason, "error"),
        usage=_read_usage(raw),
        raw=raw,
        response_id=reported_text(raw, "id"),
        response_model=reported_text(raw, "model"),
    )
    entries = [entry.get("type") for entry in reply.content]
    return require_an_answer(response, f"stop_reason {reply.stop_reason}, content of types {entries}")


def _read_block(entry: Json) -> AssistantBlock | None:
    match entry.get("type"):
        case "text":
            return TextBlock(text=read_as(_Text, entry).text)
        case "thinking":
            thinking = read_as(_Thinking, entry)
            return ThinkingBlock(text=thinking.thinking, signature=thinking.signature or None)
        case "redacted_thinking":
            return RedactedThinkingBlock(data=read_as(_RedactedThinking, entry).data)
    return None


def _read_arguments(given: object) -> Json | None:
    if given in (None, ""):
        return {}
    return given if isinstance(given, dict) else None


def _read_usage(raw: Json) -> Usage:
    """The total is derived, so it is reported only when both of its parts are (§7)."""
    prompt, completion = (reported_count(raw, "usage", name) for name in ("input_tokens", "output_tokens"))
    total = None if prompt is None or completion is None else prompt + completion
    return Usage(prompt_tokens=prompt, completion_tokens=completion, total_tokens=total)


def coerced(request: Request, output: OutputSchema) -> Request:
    """The request with its schema as a forced tool, for a model without native structured output (§8.2.5.1)."""
    tool = Tool(name=_ANSWER_TOOL, description="Give the answer.", parameters=dict(output.json))
    forced = {"tools": (tool,), "tool_choice": ForceTool(name=tool.name)}
    return request.model_copy(update={**forced, "output": None, "path": "tool_coercion"})


def uncoerced(response: Response) -> Response:
    """The response to a coerced request as a plain answer, since the caller knows of no tool."""
    if not (calls := response.message.tool_calls) or calls[0].arguments is None:
        return response
    message = AssistantMessage(content=canonical_json(calls[0].arguments))
    finish_reason = "stop" if response.finish_reason == "tool_calls" else response.finish_reason
    return response.model_copy(update={"message": message, "finish_reason": finish_reason})
