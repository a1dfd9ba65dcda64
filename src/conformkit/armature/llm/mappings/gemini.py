"""The Google Gemini generateContent mapping (llm-provider §8.3)."""

import mimetypes
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from msgspec import Struct
from pydantic.alias_generators import to_snake

from conformkit.armature._http import (
    Failure,
    ProviderAuthentication,
    ProviderError,
    ProviderInvalidResponse,
    ProviderUnavailable,
    ProviderUnsupportedContentBlock,
    classify,
    read_as,
    reported_count,
    reported_text,
    status_named,
    with_extras,
)
from conformkit.armature.llm.mappings.conventions import (
    Json,
    classify_completion,
    present,
    refuses_content,
    require_an_answer,
    sampling,
    stripped,
    system_text,
    turns,
)
from conformkit.armature.llm.mappings.dialects import fits_gemini_parameters
from conformkit.armature.llm.messages import (
    AssistantBlock,
    AssistantMessage,
    ContentBlock,
    ForceTool,
    ImageBlock,
    ImageSourceInline,
    ImageSourceURL,
    Message,
    RedactedThinkingBlock,
    TextBlock,
    ThinkingBlock,
    Tool,
    ToolCall,
    ToolChoice,
    ToolMessage,
    assistant_message,
    blocks_of,
)
from conformkit.armature.llm.request import Request
from conformkit.armature.llm.response import FinishReason, Response, Usage
from conformkit.armature.versions import Followed

_WIRE_NAMES = {
    "max_tokens": "maxOutputTokens",
    "top_p": "topP",
    "stop_sequences": "stopSequences",
    "frequency_penalty": "frequencyPenalty",
    "presence_penalty": "presencePenalty",
}
_FINISH_REASONS: Mapping[str | None, FinishReason] = {
    "STOP": "stop",
    "MAX_TOKENS": "length",
    "SAFETY": "content_filter",
    "RECITATION": "content_filter",
    "BLOCKLIST": "content_filter",
    "PROHIBITED_CONTENT": "content_filter",
    "SPII": "content_filter",
}
_CALLING_MODES = {"auto": "AUTO", "required": "ANY", "none": "NONE"}
# Extras belong under generationConfig (§8.3.1). Gemini reads these only at the root, in camel or snake case.
_ROOT_FIELDS = {
    *("tools", "tool_config", "safety_settings", "system_instruction", "generation_config", "cached_content"),
    *("labels", "service_tier", "store", "cache_control", "continuation_token"),
}
_LISTED_CODES = {400, 401, 403, 404, 429, 500, 503, 504}
_BAD_KEY = re.compile(r"API_KEY_INVALID|API key (not valid|expired)")


def request_body(request: Request, adapt_schemas: bool) -> Json:
    """The body of `POST /v1beta/models/{model}:generateContent`."""
    system = system_text(request.messages)
    messages = stripped(request, partial(_own_blocks, request.spec))
    declarations = [_declaration(tool, adapt_schemas) for tool in request.tools]
    extras = request.config.extras
    root_extras = {key: value for key, value in extras.items() if to_snake(key) in _ROOT_FIELDS}
    generation_extras = {key: value for key, value in extras.items() if key not in root_extras}
    managed = present(
        contents=[content for content in _contents(messages) if content["parts"]],
        systemInstruction=system and {"parts": [{"text": system}]},
        tools=declarations and [{"functionDeclarations": declarations}],
        toolConfig=request.tool_choice and {"functionCallingConfig": _calling_config(request.tool_choice)},
        generationConfig=with_extras(_generation_config(request), generation_extras, additive={"stopSequences"})
        or None,
    )
    return with_extras(managed, present(**root_extras), shared={"toolConfig", "generationConfig"})


def _declaration(tool: Tool, adapt_schemas: bool) -> Json:
    """The schema is verbatim either way. §8.3.1 names a field that takes only some schemas, and its twin takes all."""
    field = "parametersJsonSchema" if adapt_schemas and not fits_gemini_parameters(tool.parameters) else "parameters"
    return {"name": tool.name, "description": tool.description, field: tool.parameters}


def _generation_config(request: Request) -> Json:
    config = sampling(request.config, _WIRE_NAMES)
    if request.output:
        config |= {"responseMimeType": "application/json", "responseJsonSchema": request.output.json}
    return config


def _calling_config(choice: ToolChoice) -> Json:
    if isinstance(choice, ForceTool):
        return {"mode": "ANY", "allowedFunctionNames": [choice.name]}
    return {"mode": _CALLING_MODES[choice]}


def _own_blocks(spec: Followed, blocks: Sequence[AssistantBlock]) -> list[AssistantBlock]:
    """Redacted reasoning is Anthropic's, and so is the signed reasoning beside it.

    No record says who signed any other thought. Since proposal 0128 it counts as Gemini's.
    """
    is_ours = spec.since("0.121.0") and not any(isinstance(block, RedactedThinkingBlock) for block in blocks)
    return [
        block
        for block in blocks
        if isinstance(block, TextBlock) or (isinstance(block, ThinkingBlock) and (is_ours or not block.signature))
    ]


def _contents(messages: Sequence[Message]) -> Iterator[Json]:
    tool_names: dict[str, str] = {}
    for turn in turns(messages):
        if isinstance(turn, list):
            yield {"role": "user", "parts": [_result_part(result, tool_names[result.tool_call_id]) for result in turn]}
            continue
        parts = [part for block in blocks_of(turn) if (part := _part(block))]
        if isinstance(turn, AssistantMessage):
            tool_names |= {call.id: call.name for call in turn.tool_calls or ()}
            yield {"role": "model", "parts": [*parts, *map(_call_part, turn.tool_calls or ())]}
        else:
            yield {"role": "user", "parts": parts}


def _part(block: ContentBlock) -> Json | None:
    match block:
        case TextBlock():
            return present(text=block.text, thoughtSignature=block.signature or None)
        case ImageBlock(source=ImageSourceInline(base64_data=data)):
            return {"inlineData": {"mimeType": block.media_type, "data": data}}
        case ImageBlock(source=ImageSourceURL(url=url)):
            media_type = mimetypes.guess_type(re.sub(r"[?#].*", "", url), strict=False)[0] or block.media_type
            return {"fileData": present(mimeType=media_type, fileUri=url)}
        case ThinkingBlock():
            return present(text=block.text, thought=True, thoughtSignature=block.signature or None)
    return None


def _call_part(call: ToolCall) -> Json:
    function_call = {"id": call.id, "name": call.name, "args": call.arguments or {}}
    return present(functionCall=function_call, thoughtSignature=call.signature or None)


def _result_part(result: ToolMessage, name: str) -> Json:
    return {"functionResponse": {"id": result.tool_call_id, "name": name, "response": {"result": result.content}}}


class _FunctionCall(Struct):
    name: str | None = None
    id: str | None = None
    args: dict[str, Any] | None = None


class Part(Struct, rename="camel"):
    """What the mapping reads of a part. One of another type, such as executed code, has no text and no call."""

    text: str | None = None
    thought: bool | None = None
    thought_signature: str | None = None
    function_call: _FunctionCall | None = None


class _Content(Struct):
    parts: list[dict[str, Any]] | None = None


class _Candidate(Struct, rename="camel"):
    content: _Content | None = None
    finish_reason: str | None = None


class _Reply(Struct):
    candidates: list[_Candidate] | None = None


def read_response(raw: Any) -> Response:
    """The response in a reply. Parts that the spec has no block for stay in `raw`."""
    candidate = _first_candidate(raw)
    parts = [read_part(fields) for fields in (candidate.content.parts if candidate.content else None) or ()]
    blocks = [_read_block(part) for part in parts if part.text is not None and not part.function_call]
    calls = list(_read_calls(parts))
    response = Response(
        message=assistant_message(blocks, calls),
        finish_reason="tool_calls" if calls else _FINISH_REASONS.get(candidate.finish_reason, "error"),
        usage=Usage(
            prompt_tokens=reported_count(raw, "usageMetadata", "promptTokenCount"),
            completion_tokens=reported_count(raw, "usageMetadata", "candidatesTokenCount"),
            total_tokens=reported_count(raw, "usageMetadata", "totalTokenCount"),
            cached_tokens=reported_count(raw, "usageMetadata", "cachedContentTokenCount"),
        ),
        raw=raw,
        response_id=reported_text(raw, "responseId"),
        response_model=reported_text(raw, "modelVersion"),
    )
    return require_an_answer(response, f"finishReason {candidate.finish_reason}, {len(parts)} parts")


def _first_candidate(raw: Any) -> _Candidate:
    """A prompt that the filter blocked gets no candidate, only a reason."""
    if candidates := read_as(_Reply, raw).candidates:
        return candidates[0]
    if reported_text(raw, "promptFeedback", "blockReason"):
        return _Candidate(finish_reason="SAFETY")
    raise ProviderInvalidResponse("the reply has no candidates", body=raw)


def read_part(fields: Json) -> Part:
    """A part. One that holds nothing but a signature is an empty text whose `text` was left out."""
    return read_as(Part, {"text": ""} | fields if fields.keys() <= {"thought", "thoughtSignature"} else fields)


def _read_block(part: Part) -> AssistantBlock:
    """A signature stays on the part that it came on, even an empty one (§8.3.2)."""
    kind = ThinkingBlock if part.thought else TextBlock
    return kind(text=part.text or "", signature=part.thought_signature or None)


def _read_calls(parts: Sequence[Part]) -> Iterator[ToolCall]:
    """Many models give their calls no id. A tool message needs one to answer, so the position stands in."""
    for index, part in enumerate(parts):
        if call := part.function_call:
            call_id, signature = call.id or f"call_{index}", part.thought_signature or None
            yield ToolCall(id=call_id, name=call.name or "", arguments=call.args or {}, signature=signature)


def classify_failure(failure: Failure) -> type[ProviderError]:
    """The category of a failure, by the precedence of §8.3.3: refused content, then the code, then the status."""
    if failure.status in (400, 403) and refuses_content(failure):
        return ProviderUnsupportedContentBlock
    if failure.status == 400 and failure.says(_BAD_KEY):
        return ProviderAuthentication
    if not isinstance(failure.body, dict):  # A proxy's page, say.
        return classify_completion(failure)
    code = failure.status if failure.status in _LISTED_CODES else status_named(failure.body)
    return classify(Failure(code, body=None)) if code else ProviderUnavailable
