"""The prompt and the group that a provider call is made under (prompt-management §12)."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from conformkit.armature.prompts.result import PromptGroup, PromptResult

T = TypeVar("T")

_PROMPT: ContextVar[PromptResult | None] = ContextVar("armature.active_prompt", default=None)
_GROUP: ContextVar[PromptGroup | None] = ContextVar("armature.active_prompt_group", default=None)


def current_prompt_result() -> PromptResult | None:
    """The prompt of the innermost `with_active_prompt` block, if any."""
    return _PROMPT.get()


def current_prompt_group() -> PromptGroup | None:
    """The group of the innermost `with_active_prompt_group` block, if any."""
    return _GROUP.get()


def with_active_prompt(result: PromptResult) -> AbstractContextManager[None]:
    """Put the prompt's identity on the events and spans of each provider call made inside the block."""
    return _holding(_PROMPT, result)


def with_active_prompt_group(group: PromptGroup) -> AbstractContextManager[None]:
    """Put the group's name on the events and spans of each provider call made inside the block."""
    return _holding(_GROUP, group)


@contextmanager
def _holding(variable: ContextVar[T], value: T) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)
