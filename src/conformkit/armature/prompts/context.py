"""The prompt and the group that a provider call is made under (prompt-management §12)."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from conformkit.armature.prompts.result import PromptGroup, PromptResult

_T = TypeVar("_T")

_prompt: ContextVar[PromptResult | None] = ContextVar("active_prompt", default=None)
_group: ContextVar[PromptGroup | None] = ContextVar("active_prompt_group", default=None)


def current_prompt_result() -> PromptResult | None:
    return _prompt.get()


def current_prompt_group() -> PromptGroup | None:
    return _group.get()


def with_active_prompt(result: PromptResult) -> AbstractContextManager[None]:
    """Put the prompt's identity on the events and spans of each provider call made inside the block."""
    return _holding(_prompt, result)


def with_active_prompt_group(group: PromptGroup) -> AbstractContextManager[None]:
    """Put the group's name on the events and spans of each provider call made inside the block."""
    return _holding(_group, group)


@contextmanager
def _holding(variable: ContextVar[_T], value: _T) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)
