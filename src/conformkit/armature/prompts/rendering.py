"""Turning a prompt and its variables into messages (prompt-management §6, §8, §11)."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import TypeAlias

from pydantic import TypeAdapter

from conformkit.armature.llm.messages import (
    ImageBlock,
    ImageSourceInline,
    ImageSourceURL,
    Message,
    TextBlock,
    UserMessage,
)
from conformkit.armature.prompts.errors import PromptRenderError
from conformkit.armature.prompts.hashing import content_hash
from conformkit.armature.prompts.prompt import (
    BlockTemplate,
    ChatSegment,
    ContentSegment,
    ImageBlockTemplate,
    PlaceholderSegment,
    Prompt,
    TextBlockTemplate,
    TextPrompt,
)
from conformkit.armature.prompts.result import PromptResult
from conformkit.armature.prompts.templates import substitute

Variables: TypeAlias = Mapping[str, object]
Placeholders: TypeAlias = Mapping[str, Sequence[Message]]

_IDENTIFIER = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_MESSAGE: TypeAdapter[Message] = TypeAdapter(Message)


def render(prompt: Prompt, variables: Variables, placeholders: Placeholders) -> PromptResult:
    """The messages of a prompt. Whatever goes wrong is a `PromptRenderError` that names the place."""
    try:
        messages = _messages(prompt, variables, placeholders)
        rendered_hash = content_hash(messages)
    except Exception as error:
        description = ": ".join([*reversed(getattr(error, "__notes__", [])), str(error)])
        raise PromptRenderError(
            description, name=prompt.name, version=prompt.version, label=prompt.label, variables=variables
        ) from error
    return PromptResult(
        name=prompt.name,
        version=prompt.version,
        label=prompt.label,
        template_hash=prompt.template_hash,
        rendered_hash=rendered_hash,
        messages=messages,
        variables=dict(variables),
        fetched_at=prompt.fetched_at,
        rendered_at=datetime.now(UTC),
        sampling=prompt.sampling,
        token_budget=prompt.token_budget,
        observability_entities=prompt.observability_entities,
    )


@contextmanager
def _within(place: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        error.add_note(place)
        raise


def _messages(prompt: Prompt, variables: Variables, placeholders: Placeholders) -> list[Message]:
    if isinstance(prompt, TextPrompt):
        return [UserMessage(content=render_text(prompt.template, variables))]
    check_placeholder_names(prompt.chat_template)
    messages: list[Message] = []
    for index, segment in enumerate(prompt.chat_template):
        with _within(f"segment {index}"):
            if isinstance(segment, PlaceholderSegment):
                messages += fill_placeholder(segment.placeholder, placeholders)
            else:
                messages.append(_message(segment, variables))
    if not messages:
        raise ValueError("the rendered list of messages is empty")
    return messages


def check_placeholder_names(segments: Sequence[ChatSegment]) -> None:
    """Each placeholder is an identifier, and appears once."""
    uses = Counter(segment.placeholder for segment in segments if isinstance(segment, PlaceholderSegment))
    for name, count in uses.items():
        if not _IDENTIFIER.fullmatch(name):
            raise ValueError(f"the placeholder name {name!r} does not match {_IDENTIFIER.pattern}")
        if count > 1:
            raise ValueError(f"the placeholder {name!r} appears {count} times")


def fill_placeholder(name: str, placeholders: Placeholders) -> list[Message]:
    """The messages that the caller gave for a placeholder, which may be none."""
    if name not in placeholders:
        raise ValueError(f"the placeholder {name!r} was not filled; pass [] if it has no messages")
    return [_MESSAGE.validate_python(message) for message in placeholders[name]]


def render_text(template: str, variables: Variables) -> str:
    """§11: only zero characters count as empty. White space is never stripped."""
    if not (text := substitute(template, variables)):
        raise ValueError("the rendered text is empty")
    return text


def check_blocks(role: str, blocks: Sequence[BlockTemplate]) -> None:
    """There is a block, and only a user message has images."""
    if not blocks:
        raise ValueError("the list of content blocks is empty")
    if role != "user" and any(isinstance(block, ImageBlockTemplate) for block in blocks):
        raise ValueError(f"an image block needs the role 'user', not {role!r}")


def _message(segment: ContentSegment, variables: Variables) -> Message:
    return _MESSAGE.validate_python({"role": segment.role, "content": _content(segment, variables)})


def _content(segment: ContentSegment, variables: Variables) -> str | list[TextBlock | ImageBlock]:
    if isinstance(segment.content, str):
        return render_text(segment.content, variables)
    check_blocks(segment.role, segment.content)
    blocks = [_block(index, block, variables) for index, block in enumerate(segment.content)]
    if segment.role == "system":
        # llm-provider §3 allows a system message only a string.
        return "".join(block.text for block in blocks if isinstance(block, TextBlock))
    return blocks


def _block(index: int, block: BlockTemplate, variables: Variables) -> TextBlock | ImageBlock:
    with _within(f"block {index}"):
        if isinstance(block, TextBlockTemplate):
            return TextBlock(text=render_text(block.text, variables))
        return _image(block, variables)


def _image(block: ImageBlockTemplate, variables: Variables) -> ImageBlock:
    if isinstance(block.source, ImageSourceURL):
        url = ImageSourceURL(url=render_text(block.source.url, variables))
        return ImageBlock(source=url, media_type=block.media_type, detail=block.detail)
    if block.media_type is None:
        raise ValueError("an inline image needs a media_type")
    data = ImageSourceInline(base64_data=render_text(block.source.base64_data, variables))
    return ImageBlock(source=data, media_type=render_text(block.media_type, variables), detail=block.detail)
