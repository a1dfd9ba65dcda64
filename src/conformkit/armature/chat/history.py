"""A conversation's `messages` field, and what may enter it (harness-chat §3, §4, §7)."""

from collections.abc import Mapping
from typing import Annotated, Any, TypeAlias

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from conformkit.armature._stored import describe
from conformkit.armature.graph import State, append
from conformkit.armature.harness import HarnessError
from conformkit.armature.llm import Message, ProviderInvalidRequest, ToolMessage, validate_message

ChatMessage: TypeAlias = Message
"""§3: a chat message is a provider's message, and needs no translation."""

_MESSAGE: TypeAdapter[Message] = TypeAdapter(Message)


class ChatState(State):
    """A base for the state of a chat graph."""

    messages: Annotated[list[Message], append] = Field(default_factory=list)


class ChatMessageShapeInvalid(HarnessError):
    """The inbound message breaks a rule of llm-provider §3."""

    category = "chat_message_shape_invalid"


def admit_message(inbound: Message | Mapping[str, Any]) -> Message:
    """The inbound message as a model, if it may enter a conversation."""
    try:
        message = _MESSAGE.validate_python(inbound)
        validate_message(message)
    except (ValidationError, ProviderInvalidRequest) as error:
        raise ChatMessageShapeInvalid(describe(error)) from error
    if isinstance(message, ToolMessage) and not message.tool_call_id:
        raise ChatMessageShapeInvalid("a tool message needs a tool_call_id that is not empty")
    return message


def require_history_field(state_cls: type[BaseModel]) -> None:
    """New messages are found by their index, which holds only under `append`."""
    field = state_cls.model_fields.get("messages")
    if field is None or append not in field.metadata:
        raise TypeError(f"{state_cls.__name__} needs `messages: Annotated[list[Message], append]`; extend ChatState")


def opening_history(state_cls: type[BaseModel]) -> list[Message]:
    """What a new conversation starts with, such as a system message."""
    field = state_cls.model_fields["messages"]
    return [] if field.is_required() else list(field.get_default(call_default_factory=True, validated_data={}))


def history_of(state: Any) -> list[Message]:
    """A copy of the messages in a state or a session."""
    return list(state.messages)


def new_messages(state: Any, known: int) -> list[Message]:
    """§7: by index and never by content, since a reply may repeat an earlier one."""
    return history_of(state)[known:]
