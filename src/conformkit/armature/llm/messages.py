"""Messages, content blocks and tools (llm-provider §3, §4).

These types fix shapes only. The rules on values are in `validation`, and hold at the `complete()` boundary.
"""

from typing import Annotated, Any, Literal, TypeAlias

from pydantic import Field, field_validator

from conformkit.armature._records import Record


class TextBlock(Record):
    """Text. `signature` is a provider's token of reasoning continuity, to be sent back untouched (§3.1.7)."""

    type: Literal["text"] = "text"
    text: str
    signature: str | None = None


class ImageSourceURL(Record):
    """An image that the provider fetches."""

    type: Literal["url"] = "url"
    url: str


class ImageSourceInline(Record):
    """An image that travels in the request."""

    type: Literal["inline"] = "inline"
    base64_data: str = Field(repr=False)


class ImageBlock(Record):
    """An image in a user message. An inline one needs its `media_type`."""

    type: Literal["image"] = "image"
    source: Annotated[ImageSourceURL | ImageSourceInline, Field(discriminator="type")]
    media_type: str | None = None
    detail: Literal["auto", "low", "high"] | None = None


class ThinkingBlock(Record):
    """Reasoning that the model showed."""

    type: Literal["thinking"] = "thinking"
    text: str
    signature: str | None = None


class RedactedThinkingBlock(Record):
    """Reasoning that the provider withheld, and wants back on the next turn."""

    type: Literal["redacted_thinking"] = "redacted_thinking"
    data: str


UserBlock: TypeAlias = Annotated[TextBlock | ImageBlock, Field(discriminator="type")]
AssistantBlock: TypeAlias = Annotated[TextBlock | ThinkingBlock | RedactedThinkingBlock, Field(discriminator="type")]
ContentBlock: TypeAlias = TextBlock | ImageBlock | ThinkingBlock | RedactedThinkingBlock


class ToolCall(Record):
    """The model's request to run a tool. `arguments` is None only when a degraded reply's JSON could not be read."""

    id: str
    name: str
    arguments: dict[str, Any] | None
    signature: str | None = None


class SystemMessage(Record):
    """Instructions for the model."""

    role: Literal["system"] = "system"
    content: str


class UserMessage(Record):
    """The user's turn."""

    role: Literal["user"] = "user"
    content: str | list[UserBlock]


class AssistantMessage(Record):
    """The model's turn. `content` may be empty when it only calls tools."""

    role: Literal["assistant"] = "assistant"
    content: str | list[AssistantBlock] = ""
    tool_calls: list[ToolCall] | None = None

    @field_validator("content", mode="before")
    @classmethod
    def _null_is_empty(cls, content: object) -> object:
        return "" if content is None else content

    @property
    def text(self) -> str:
        """The answer's text, without any reasoning."""
        return "".join(block.text for block in blocks_of(self) if isinstance(block, TextBlock))


class ToolMessage(Record):
    """The result of the tool call whose id is `tool_call_id`."""

    role: Literal["tool"] = "tool"
    content: str
    tool_call_id: str


Message: TypeAlias = Annotated[
    SystemMessage | UserMessage | AssistantMessage | ToolMessage, Field(discriminator="role")
]


class Tool(Record):
    """A function that the model may ask for. `parameters` is a JSON Schema of type object."""

    name: str
    description: str
    parameters: dict[str, Any]


class ForceTool(Record):
    """The tool choice that makes the model call one named tool."""

    type: Literal["tool"] = "tool"
    name: str


ToolChoice: TypeAlias = Literal["auto", "required", "none"] | ForceTool


def blocks_of(message: Message) -> list[ContentBlock]:
    """A message's content as blocks, whichever form it has."""
    if isinstance(message.content, str):
        return [TextBlock(text=message.content)] if message.content else []
    return list(message.content)


def is_blank(block: ContentBlock) -> bool:
    """Whether a block carries nothing. One without text is still worth keeping for its signature (§3.1.1)."""
    return isinstance(block, TextBlock | ThinkingBlock) and not (block.text or block.signature)


def assistant_message(blocks: list[AssistantBlock], tool_calls: list[ToolCall]) -> AssistantMessage:
    """A reply in its plainest form, so that a text answer is a string from every provider."""
    kept = [block for block in blocks if not is_blank(block)]
    match kept:
        case []:
            return AssistantMessage(tool_calls=tool_calls or None)
        case [TextBlock(text=text, signature=None)]:
            return AssistantMessage(content=text, tool_calls=tool_calls or None)
    return AssistantMessage(content=kept, tool_calls=tool_calls or None)
