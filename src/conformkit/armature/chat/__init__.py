"""Conversations over a sessioned graph: send a message, and get the replies (harness-chat)."""

from conformkit.armature.chat.harness import ChatHarness, Listener
from conformkit.armature.chat.history import ChatMessage, ChatMessageShapeInvalid, ChatState
from conformkit.armature.chat.outcomes import ChatCompleted, ChatErrored, ChatSuspended, ChatTurnOutcome

__all__ = [
    "ChatCompleted",
    "ChatErrored",
    "ChatHarness",
    "ChatMessage",
    "ChatMessageShapeInvalid",
    "ChatState",
    "ChatSuspended",
    "ChatTurnOutcome",
    "Listener",
]
