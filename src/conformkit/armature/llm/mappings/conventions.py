"""What the three wire mappings do alike."""

import re
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any, TypeAlias

from conformkit.armature._http import (
    Failure,
    ProviderError,
    ProviderInvalidRequest,
    ProviderInvalidResponse,
    ProviderUnavailable,
    ProviderUnsupportedContentBlock,
    classify,
)
from conformkit.armature.llm.config import RuntimeConfig
from conformkit.armature.llm.messages import (
    AssistantBlock,
    AssistantMessage,
    Message,
    SystemMessage,
    ToolMessage,
    UserMessage,
)
from conformkit.armature.llm.request import Request
from conformkit.armature.llm.response import Response

Json: TypeAlias = dict[str, Any]

_CONTENT = r"image|audio|media.?type|mime.?type|file.?uri|content.?(block|part)|vision\b|multi.?modal"
_REFUSED = r"support|not allowed|not accept|invalid (image|media|mime)|not a multi|(not|unable to) (fetch|process)"
_CONTENT_REFUSED = re.compile(rf"^(?=.*\b({_CONTENT}))(?=.*({_REFUSED}))", re.I | re.S)
_ABOUT_THE_OUTPUT = re.compile(r"schema|response.?(mime|format|modalit)", re.I)
_ABOUT_A_MODEL = re.compile(r"model|deployment", re.I)


def present(**fields: object) -> Json:
    """The fields that have a value. None and an empty list both mean that the call has none (§6, null-skip)."""
    return {name: value for name, value in fields.items() if value is not None and value != []}


def sampling(config: RuntimeConfig, wire_names: Mapping[str, str]) -> Json:
    """The declared fields that are set, renamed where the wire has another name for them."""
    return {wire_names.get(name, name): value for name, value in config.declared().items()}


def system_text(messages: Sequence[Message]) -> str | None:
    """The system messages as one text, for a wire that has no system role."""
    return "\n\n".join(message.content for message in messages if isinstance(message, SystemMessage)) or None


def turns(messages: Sequence[Message]) -> Iterator[UserMessage | AssistantMessage | list[ToolMessage]]:
    """The conversation without its system messages, in which a run of tool results is one turn (§8.2.1.2)."""
    for role, run in groupby(messages, lambda message: message.role):
        if role == "tool":
            yield [message for message in run if isinstance(message, ToolMessage)]
        else:
            yield from (message for message in run if isinstance(message, UserMessage | AssistantMessage))


def stripped(request: Request, own_blocks: Callable[[Sequence[AssistantBlock]], list[AssistantBlock]]) -> list[Message]:
    """The messages without the blocks that other providers issued (§3.1.7). `own_blocks` picks those that stay."""
    messages = list(request.messages)
    for index, message in enumerate(messages):
        if isinstance(message, AssistantMessage) and isinstance(message.content, list):
            kept = own_blocks(message.content)
            if not (kept or message.tool_calls) and request.spec.since("0.121.0"):
                problem = f"messages[{index}] holds only another provider's reasoning, which cannot be sent to this one"
                if request.spec.named:
                    raise ProviderInvalidRequest(f"{problem}; give it some text, or leave it out")
                warnings.warn(f"{problem}; spec version 0.121.0 refuses such a call", FutureWarning, stacklevel=1)
            messages[index] = message.model_copy(update={"content": kept})
    return messages


def require_an_answer(response: Response, ending: str) -> Response:
    """Only a response that was cut short may be empty (§3). `ending` is the vendor's own account of how it ended."""
    if response.finish_reason == "stop" and not (response.message.content or response.message.tool_calls):
        problem = f"the model ended its turn ({ending}) with neither content nor tool calls that the mapping reads"
        raise ProviderInvalidResponse(problem, body=response.raw)
    return response


def classify_completion(failure: Failure) -> type[ProviderError]:
    """The category of a failed completion. A 404 that is not about the model means that nothing serves this URL."""
    if failure.status == 400 and refuses_content(failure):
        return ProviderUnsupportedContentBlock
    if failure.status == 404 and not failure.says(_ABOUT_A_MODEL):
        return ProviderUnavailable
    return classify(failure)


def refuses_content(failure: Failure) -> bool:
    """Whether the body says that the model does not take a content block. No provider has a code for that."""
    return failure.says(_CONTENT_REFUSED) and not failure.says(_ABOUT_THE_OUTPUT)
