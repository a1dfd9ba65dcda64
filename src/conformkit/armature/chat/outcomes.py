"""What a chat turn gives its caller (harness-chat §5.2, §10)."""

from dataclasses import dataclass
from typing import Generic, Literal, TypeAlias, TypeVar

from conformkit.armature.chat.history import new_messages
from conformkit.armature.events import SignalDescriptor
from conformkit.armature.harness import DispatchPath, ErrorBucket, TurnCompleted, TurnErrored, TurnOutcome
from conformkit.armature.llm import Message, SystemMessage

S = TypeVar("S")

_REPLIES = {
    ErrorBucket.SESSION_TERMINATING: "This conversation can't continue. Please start a new one.",
    ErrorBucket.RETRYABLE_TRANSIENT: "I had trouble responding. Try again in a moment.",
    ErrorBucket.USER_CORRECTABLE: "That request couldn't be processed: {}. Please adjust your message and try again.",
}


@dataclass(frozen=True, slots=True, kw_only=True)
class ChatCompleted(Generic[S]):
    """`replies` are the messages that the graph added in this turn, of any role. There may be none."""

    outcome: Literal["completed"] = "completed"
    dispatch_path: DispatchPath
    replies: list[Message]
    final_state: S


@dataclass(frozen=True, slots=True, kw_only=True)
class ChatSuspended:
    """`pending_messages` are those that the graph added before it paused."""

    outcome: Literal["suspended"] = "suspended"
    dispatch_path: DispatchPath
    pending_messages: list[Message]
    signal_descriptor: SignalDescriptor
    invocation_id: str
    suspension_id: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class ChatErrored:
    """`reply` is for the user, and is not added to the history. `error` is for your logs."""

    outcome: Literal["errored"] = "errored"
    dispatch_path: DispatchPath | None
    error_bucket: ErrorBucket
    error_category: str | None
    reply: SystemMessage
    error: Exception
    invocation_id: str | None = None


ChatTurnOutcome: TypeAlias = ChatCompleted[S] | ChatSuspended | ChatErrored


def chat_outcome(turn: TurnOutcome[S], known: int) -> ChatTurnOutcome[S]:
    """The chat form of a turn whose graph began with `known` messages."""
    if isinstance(turn, TurnErrored):
        return chat_error(turn)
    added = new_messages(turn.state, known)
    if isinstance(turn, TurnCompleted):
        return ChatCompleted(dispatch_path=turn.dispatch_path, replies=added, final_state=turn.state)
    return ChatSuspended(
        dispatch_path=turn.dispatch_path,
        pending_messages=added,
        signal_descriptor=turn.descriptor,
        invocation_id=turn.invocation_id,
        suspension_id=turn.suspension_id,
    )


def chat_error(turn: TurnErrored) -> ChatErrored:
    """The chat form of an errored turn, with a reply for the user."""
    # §10.1 ends a conversation whose save failed, where harness §7.2 allows a retry.
    bucket = ErrorBucket.SESSION_TERMINATING if turn.error_category == "session_save_failed" else turn.error_bucket
    return ChatErrored(
        dispatch_path=turn.dispatch_path,
        error_bucket=bucket,
        error_category=turn.error_category,
        reply=SystemMessage(content=_REPLIES[bucket].format(turn.message.rstrip("."))),
        error=turn.error,
        invocation_id=turn.invocation_id,
    )
