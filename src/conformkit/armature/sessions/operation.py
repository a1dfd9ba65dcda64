"""Saving the session from inside a node (sessions §6.2)."""

from collections.abc import Awaitable, Callable, Mapping
from contextvars import ContextVar
from typing import Any

SAVE_SESSION: ContextVar[Callable[[Mapping[str, Any]], Awaitable[None]] | None] = ContextVar(
    "armature.save_session", default=None
)


async def save_session(update: Mapping[str, Any] | None = None) -> None:
    """Save the outermost graph's state now. Does nothing unless the invocation has a session and a store.

    Pass the update that the node is about to return, to have it in the saved state. It still has to be returned.

    Raises `SessionSaveFailed` or `SessionWriteConflict`.
    """
    if save := SAVE_SESSION.get():
        await save(update or {})
