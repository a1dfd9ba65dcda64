"""The OpenAI-compatible Chat Completions mapping (llm-provider §8.1)."""

import re
from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from msgspec import Meta, Struct

from conformkit.armature._http import (
    ProviderInvalidModel,
    ProviderModelNotLoaded,
    canonical_json,
    read_as,
    reported_count,
    reported_text,
    with_extras,
)
from conformkit.armature.llm.mappings.conventions import Json, present, sampling, stripped
from conformkit.armature.llm.mappings.dialects import fits_openai_strict_mode
from conformkit.armature.llm.messages import (
    AssistantBlock,
    AssistantMessage,
    ForceTool,
    ImageBlock,
    ImageSourceURL,
    Message,
    TextBlock,
    ThinkingBlock,
    ToolCall,
    ToolChoice,
    ToolMessage,
    UserMessage,
    assistant_message,
)
from conformkit.armature.llm.request import Request
from conformkit.armature.llm.response import FinishReason, Response, Usage
from conformkit.armature.llm.schemas import parse_strictly
from conformkit.armature.llm.structured import OutputSchema

_FINISH_REASONS: Mapping[str | None, FinishReason] = {
    "stop": "stop",
    "length": "length",
    "tool_calls": "tool_calls",
    "function_call": "tool_calls",
    "content_filter": "content_filter",
}
_ALWAYS_MANAGED = {"stream": False, "tools": None, "tool_choice": None}
_NOT_SERVING = {"not_loaded", "not-loaded", "unloaded", "loading"}


def request_body(request: Request, max_tokens_field: str) -> Json:
    """The body of `POST /v1/chat/completions`."""
    managed = present(
        model=request.model,
        messages=[_message(message) for message in stripped(request, _own_blocks)],
        tools=[{"type": "function", "function": dict(tool)} for tool in request.tools],
        tool_choice=_tool_choice(request.tool_choice),
        response_format=request.output and _response_format(request.output),
    )
    managed |= sampling(request.config, {"stop_sequences": "stop", "max_tokens": max_tokens_field})
    if request.stream:
        managed |= {"stream": True, "stream_options": {"include_usage": True}}
    extras = request.config.extras
    if "stop" in managed and isinstance(extras.get("stop"), str):
        extras = extras | {"stop": [extras["stop"]]}
    return with_extras(managed, extras, additive={"stop"}, implied=_ALWAYS_MANAGED)


def _own_blocks(blocks: Sequence[AssistantBlock]) -> list[AssistantBlock]:
    """This wire takes no reasoning and no signatures."""
    return [block for block in blocks if isinstance(block, TextBlock) and block.text]


def _message(message: Message) -> Json:
    match message:
        case AssistantMessage():
            calls = [_tool_call(call) for call in message.tool_calls or ()]
            content = message.text or (None if calls else "")
            return {"role": "assistant", "content": content} | present(tool_calls=calls)
        case UserMessage(content=list(blocks)):
            return {"role": "user", "content": [_block(block) for block in blocks]}
        case ToolMessage():
            return {"role": "tool", "content": message.content, "tool_call_id": message.tool_call_id}
    return {"role": message.role, "content": message.content}


def _block(block: TextBlock | ImageBlock) -> Json:
    if isinstance(block, TextBlock):
        return {"type": "text", "text": block.text}
    source = block.source
    url = source.url if isinstance(source, ImageSourceURL) else f"data:{block.media_type};base64,{source.base64_data}"
    return {"type": "image_url", "image_url": present(url=url, detail=block.detail)}


def _tool_call(call: ToolCall) -> Json:
    function = {"name": call.name, "arguments": canonical_json(call.arguments or {})}
    return {"id": call.id, "type": "function", "function": function}


def _tool_choice(choice: ToolChoice | None) -> Json | str | None:
    return {"type": "function", "function": {"name": choice.name}} if isinstance(choice, ForceTool) else choice


def _response_format(output: OutputSchema) -> Json:
    name = re.sub(r"[^A-Za-z0-9_-]", "_", output.json.get("title") or "response")[:64]
    strict = fits_openai_strict_mode(output.json)
    return {"type": "json_schema", "json_schema": {"name": name, "schema": output.json, "strict": strict}}


class Part(Struct):
    """An entry of `content`, which some servers give as a list. Only those of type `text` are the answer."""

    type: str = "text"
    text: Any = None


class _Function(Struct):
    name: str | None = None
    arguments: str | dict[str, Any] | None = None


class _ToolCall(Struct):
    id: str | None = None
    function: _Function | None = None


class _Message(Struct):
    content: str | list[Part] | None = None
    refusal: str | None = None
    tool_calls: list[_ToolCall] | None = None


class _Choice(Struct):
    message: _Message
    finish_reason: str | None = None


class _Reply(Struct):
    choices: Annotated[list[_Choice], Meta(min_length=1)]


def read_response(raw: Any, reasoning: str = "") -> Response:
    """The response in a reply. Only a stream brings `reasoning` (§8.1.6)."""
    choice = read_as(_Reply, raw).choices[0]
    blocks: list[AssistantBlock] = [ThinkingBlock(text=reasoning)] if reasoning else []
    refusal = None if choice.message.tool_calls else choice.message.refusal
    blocks.append(TextBlock(text=refusal or text_of(choice.message.content)))
    return Response(
        message=assistant_message(blocks, [_read_tool_call(call) for call in choice.message.tool_calls or ()]),
        finish_reason="content_filter" if refusal else _FINISH_REASONS.get(choice.finish_reason, "error"),
        usage=Usage(
            prompt_tokens=reported_count(raw, "usage", "prompt_tokens"),
            completion_tokens=reported_count(raw, "usage", "completion_tokens"),
            total_tokens=reported_count(raw, "usage", "total_tokens"),
            cached_tokens=reported_count(raw, "usage", "prompt_tokens_details", "cached_tokens"),
        ),
        raw=raw,
        response_id=reported_text(raw, "id"),
        response_model=reported_text(raw, "model"),
    )


def text_of(content: str | list[Part] | None) -> str:
    """The answer in a message's or a delta's `content`."""
    if isinstance(content, list):
        return "".join(read_as(str, part.text) for part in content if part.type == "text")
    return content or ""


def _read_tool_call(call: _ToolCall) -> ToolCall:
    function = call.function or _Function()
    return ToolCall(id=call.id or "", name=function.name or "", arguments=_read_arguments(function.arguments))


def _read_arguments(arguments: str | Json | None) -> Json | None:
    """For a tool without parameters, servers write `{}`, `null`, an empty text or nothing."""
    try:
        value = parse_strictly(arguments.strip() or "null") if isinstance(arguments, str) else arguments
    except ValueError:
        return None
    return {} if value is None else value if isinstance(value, dict) else None


class _Model(Struct):
    id: str
    status: Any = None
    state: Any = None


class _Catalog(Struct):
    data: list[_Model]


def require_serving(catalog: Any, model: str) -> None:
    """The reply to `GET /v1/models` lists the model, and a local server does not mark it as unloaded (§5)."""
    listed = {entry.id: entry for entry in read_as(_Catalog, catalog).data}
    # Gemini and Ollama list a model under a longer name than the one that they answer to.
    entry = listed.get(model) or listed.get(f"models/{model}") or listed.get(f"{model}:latest")
    if entry is None:
        raise ProviderInvalidModel(f"the server has no model {model!r}; it has: {', '.join(sorted(listed)[:20])}")
    if _NOT_SERVING & {str(entry.status), str(entry.state), reported_text(entry.status, "value")}:
        raise ProviderModelNotLoaded(f"the server knows model {model!r}, but has not loaded it")
