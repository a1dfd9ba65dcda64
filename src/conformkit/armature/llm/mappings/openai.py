"""The OpenAI-compatible Chat Completions mapping (llm-provider §8.1)."""

import re
from collections.abc import Iterator, Mapping, Sequence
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
_OUTSIDE_STRICT_MODE = {"allOf", "oneOf", "not", "if", "dependentRequired", "dependentSchemas", "patternProperties"}
_NOT_SERVING = {"not_loaded", "not-loaded", "unloaded", "loading"}


def request_body(request: Request) -> Json:
    """The body of `POST /v1/chat/completions`."""
    managed = present(
        model=request.model,
        messages=[_message(message) for message in stripped(request, _own_blocks)],
        tools=[{"type": "function", "function": dict(tool)} for tool in request.tools],
        tool_choice=_tool_choice(request.tool_choice),
        response_format=request.output and _response_format(request.output),
    )
    managed |= sampling(request.config, {"stop_sequences": "stop"})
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
    return {"type": "json_schema", "json_schema": {"name": name, "schema": output.json, "strict": is_strict(output)}}


def is_strict(output: OutputSchema) -> bool:
    """Whether the schema goes with `strict: true`, under which alone OpenAI constrains decoding."""
    return all(_fits_strict_mode(schema) for schema in _subschemas(output.json))


def _subschemas(schema: object) -> Iterator[object]:
    yield schema
    if isinstance(schema, Mapping):
        named = [child for key in ("properties", "$defs", "definitions") for child in schema.get(key, {}).values()]
        for child in [*named, *schema.get("anyOf", ()), *([schema["items"]] if "items" in schema else ())]:
            yield from _subschemas(child)


def _fits_strict_mode(schema: object) -> bool:
    """Constrained decoding takes typed schemas only, whose objects are closed and require every property (§8.1.5)."""
    if not isinstance(schema, Mapping) or _OUTSIDE_STRICT_MODE & schema.keys():
        return False
    if "object" in schema.get("type", ()) or "properties" in schema:
        optional = schema.get("properties", {}).keys() - set(schema.get("required", ()))
        return schema.get("additionalProperties") is False and not optional
    return bool(schema.keys() & {"type", "anyOf", "$ref", "enum", "const"})


class _Function(Struct):
    name: str | None = None
    arguments: str | dict[str, Any] | None = None


class _ToolCall(Struct):
    id: str | None = None
    function: _Function | None = None


class _Message(Struct):
    content: str | None = None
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
    blocks.append(TextBlock(text=refusal or choice.message.content or ""))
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


def _read_tool_call(call: _ToolCall) -> ToolCall:
    function = call.function or _Function()
    return ToolCall(id=call.id or "", name=function.name or "", arguments=_read_arguments(function.arguments))


def _read_arguments(arguments: str | Json | None) -> Json | None:
    try:
        value = parse_strictly(arguments) if isinstance(arguments, str) else arguments
    except ValueError:
        return None
    return value if isinstance(value, dict) else None


class _Model(Struct):
    id: str
    status: Any = None
    state: Any = None


class _Catalog(Struct):
    data: list[_Model]


def require_serving(catalog: Any, model: str) -> None:
    """The reply to `GET /v1/models` lists the model, and a local server does not mark it as unloaded (§5)."""
    listed = {entry.id: entry for entry in read_as(_Catalog, catalog).data}
    if model not in listed:
        raise ProviderInvalidModel(f"the server has no model {model!r}; it has: {', '.join(sorted(listed)[:20])}")
    entry = listed[model]
    if _NOT_SERVING & {str(entry.status), str(entry.state), reported_text(entry.status, "value")}:
        raise ProviderModelNotLoaded(f"the server knows model {model!r}, but has not loaded it")
