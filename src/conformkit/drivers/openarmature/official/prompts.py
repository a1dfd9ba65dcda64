"""The prompt manager and its types, with the two mock backends that an adapter brings (adapter §6.8)."""

from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from typing import Any

from openarmature import prompts as official
from openarmature.prompts import (
    MappingLabelResolver,
    PromptGroup,
    PromptManager,
    PromptStoreUnavailable,
    current_prompt_result,
    with_active_prompt,
    with_active_prompt_group,
)

__all__ = [
    "CachingPromptBackend",
    "ChatPrompt",
    "InMemoryPromptBackend",
    "MappingLabelResolver",
    "PromptGroup",
    "PromptManager",
    "PromptStoreUnavailable",
    "TextPrompt",
    "current_prompt_result",
    "with_active_prompt",
    "with_active_prompt_group",
]


class InMemoryPromptBackend:
    def __init__(self, prompts: Iterable[Any]) -> None:
        self._prompts = {(prompt.name, prompt.label): prompt for prompt in prompts}

    async def fetch(self, name: str, label: str = "production", *, cache_ttl_seconds: int | None = None) -> Any:
        if (name, label) not in self._prompts:
            raise official.PromptNotFound("the mock backend has no such prompt", name=name, label=label)
        return self._prompts[name, label]


class CachingPromptBackend:
    def __init__(self, source: Any, *, clock: Callable[[], float]) -> None:
        self._source = source
        self._clock = clock
        self._entries: dict[tuple[str, str], tuple[Any, float]] = {}

    async def fetch(self, name: str, label: str = "production", *, cache_ttl_seconds: int | None = None) -> Any:
        entry = self._entries.get((name, label))
        if entry is None or (cache_ttl_seconds is not None and self._clock() - entry[1] >= cache_ttl_seconds):
            entry = self._entries[name, label] = await self._source.fetch(name, label), self._clock()
        return entry[0]


def TextPrompt(template: str, **fields: Any) -> Any:
    return official.TextPrompt(template=template, **_stored(template, fields))


def ChatPrompt(chat_template: list[dict[str, Any]], **fields: Any) -> Any:
    return official.ChatPrompt(chat_template=list(map(_segment, chat_template)), **_stored(repr(chat_template), fields))


def _stored(source: str, fields: dict[str, Any]) -> dict[str, Any]:
    """The fields, with those that a backend fills in."""
    filled = {"label": "production", "template_hash": official.compute_template_hash(source)}
    return {**filled, "fetched_at": datetime.now(UTC), **fields}


def _segment(written: dict[str, Any]) -> Any:
    if "placeholder" in written:
        return official.PlaceholderSegment(**written)
    content = written["content"]
    blocks = content if isinstance(content, str) else list(map(_block, content))
    return official.ContentSegment(role=written["role"], content=blocks)


def _block(written: dict[str, Any]) -> dict[str, Any]:
    """The package writes an image's source into the block itself."""
    if written["type"] != "image":
        return written
    fields = {name: value for name, value in written.items() if name != "source"}
    return {**fields, **written["source"], "type": f"image_{written['source']['type']}"}
