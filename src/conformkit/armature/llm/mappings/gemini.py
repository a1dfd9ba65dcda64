"""The Google Gemini generateContent mapping (llm-provider §8.3)."""

import mimetypes
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from msgspec import Struct, field

from conformkit.armature._http import (
    Failure,
    ProviderAuthentication,
    ProviderError,
    ProviderInvalidResponse,
    ProviderUnsupportedContentBlock,
    read_as,
    reported_count,
    reported_text,
    with_extras,
)
from conformkit.armature.llm.mappings.conventions import (
    Json,
    classify_completion,
    present,
    refuses_content,
    sampling,
    system_text,
    turns,
)
from conformkit.armature.llm.messages import (
    AssistantBlock,
    AssistantMessage,
    ContentBlock,
    ForceTool,
    ImageBlock,
    ImageSourceInline,
    ImageSourceURL,
    Message,
    TextBlock,
    ThinkingBlock,
    ToolCall,
    ToolChoice,
    ToolMessage,
    assistant_message,
    blocks_of,
)
from conformkit.armature.llm.request import Request
from conformkit.armature.llm.response import FinishReason, Response, Usage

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
_BAD_KEY = re.compile(r"API_KEY_INVALID|API key (not valid|expired)")


def request_body(request: Request) -> Json:
    """The body of `POST /v1beta/models/{model}:generateContent`."""
    system = system_text(request.messages)
    declarations = [dict(tool) for tool in request.tools]
    # Extras belong under generationConfig, except the one that §8.3.1 names as a way to set the calling mode.
    extras = dict(request.config.extras)
    root_extras = present(toolConfig=extras.pop("toolConfig", None))
    managed = present(
        contents=[content for content in _contents(request.messages) if content["parts"]],
        systemInstruction=system and {"parts": [{"text": system}]},
        tools=declarations and [{"functionDeclarations": declarations}],
        toolConfig=request.tool_choice and {"functionCallingConfig": _calling_config(request.tool_choice)},
        generationConfig=with_extras(_generation_config(request), extras, additive={"stopSequences"}) or None,
    )
    return with_extras(managed, root_extras)


def _generation_config(request: Request) -> Json:
    config = sampling(request.config, _WIRE_NAMES)
    if request.output:
        config |= {"responseMimeType": "application/json", "responseJsonSchema": request.output.json}
    return config


def _calling_config(choice: ToolChoice) -> Json:
    if isinstance(choice, ForceTool):
        return {"mode": "ANY", "allowedFunctionNames": [choice.name]}
    return {"mode": _CALLING_MODES[choice]}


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
    """A block's part. A signed or redacted thought is another provider's, and is stripped (§3.1.7)."""
    match block:
        case TextBlock():
            return present(text=block.text, thoughtSignature=block.signature or None)
        case ImageBlock(source=ImageSourceInline(base64_data=data)):
            return {"inlineData": {"mimeType": block.media_type, "data": data}}
        case ImageBlock(source=ImageSourceURL(url=url)):
            media_type = mimetypes.guess_type(re.sub(r"[?#].*", "", url), strict=False)[0] or block.media_type
            return {"fileData": present(mimeType=media_type, fileUri=url)}
        case ThinkingBlock(signature=None):
            return {"text": block.text, "thought": True}
    return None


def _call_part(call: ToolCall) -> Json:
    function_call = {"id": call.id, "name": call.name, "args": call.arguments or {}}
    return present(functionCall=function_call, thoughtSignature=call.signature or None)


def _result_part(result: ToolMessage, name: str) -> Json:
    return {"functionResponse": {"id": result.tool_call_id, "name": name, "response": {"result": result.content}}}


class _FunctionCall(Struct):
    name: str = ""
    id: str = ""
    args: dict[str, Any] = field(default_factory=dict)


class _Part(Struct, rename="camel"):
    text: str = ""
    thought: bool = False
    thought_signature: str | None = None
    function_call: _FunctionCall | None = None


class _Content(Struct):
    parts: list[_Part] = field(default_factory=list)


class _Candidate(Struct, rename="camel"):
    content: _Content = field(default_factory=_Content)
    finish_reason: str | None = None


class _Reply(Struct):
    candidates: list[_Candidate] = field(default_factory=list)


def read_response(raw: Any) -> Response:
    """The response in a reply."""
    candidate = _first_candidate(raw)
    parts = candidate.content.parts
    calls = list(_read_calls(parts))
    return Response(
        message=assistant_message(_read_blocks(parts), calls),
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


def _first_candidate(raw: Any) -> _Candidate:
    """A prompt that the filter blocked gets no candidate, only a reason."""
    if candidates := read_as(_Reply, raw).candidates:
        return candidates[0]
    if reported_text(raw, "promptFeedback", "blockReason"):
        return _Candidate(finish_reason="SAFETY")
    raise ProviderInvalidResponse("the reply has no candidates", body=raw)


def _read_blocks(parts: Sequence[_Part]) -> list[AssistantBlock]:
    """Every signature is kept (§8.3.2). No block may be empty, so that of an empty part joins the text before it."""
    blocks: list[AssistantBlock] = []
    for part in parts:
        if part.text:
            blocks.append(_read_block(part))
        elif part.thought_signature and not part.function_call:
            match blocks:
                case [*_, TextBlock(text=text, signature=None)]:
                    blocks[-1] = TextBlock(text=text, signature=part.thought_signature)
    return blocks


def _read_block(part: _Part) -> AssistantBlock:
    if part.thought:
        return ThinkingBlock(text=part.text)
    return TextBlock(text=part.text, signature=part.thought_signature)


def _read_calls(parts: Sequence[_Part]) -> Iterator[ToolCall]:
    """Many models give their calls no id. A tool message needs one to answer, so the position stands in."""
    for index, part in enumerate(parts):
        if call := part.function_call:
            call_id = call.id or f"call_{index}"
            yield ToolCall(id=call_id, name=call.name, arguments=call.args, signature=part.thought_signature)


def classify_failure(failure: Failure) -> type[ProviderError]:
    """The category of a failure. Gemini answers a bad key with 400, and a file that it will not read with 403 too."""
    if failure.status == 400 and failure.says(_BAD_KEY):
        return ProviderAuthentication
    if failure.status == 403 and refuses_content(failure):
        return ProviderUnsupportedContentBlock
    return classify_completion(failure)
