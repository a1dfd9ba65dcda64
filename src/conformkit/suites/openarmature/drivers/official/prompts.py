"""The prompt manager and its types, with the two mock backends that an adapter brings (adapter §6.8)."""

import json
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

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


class _Stored(NamedTuple):
    prompt: Any
    raw_budget: object


class InMemoryPromptBackend:
    def __init__(self, prompts: Iterable[_Stored]) -> None:
        self._prompts = {(each.prompt.name, each.prompt.label): each for each in prompts}

    async def fetch(self, name: str, label: str = "production", *, cache_ttl_seconds: int | None = None) -> Any:
        if (name, label) not in self._prompts:
            raise official.PromptNotFound("the mock backend has no such prompt", name=name, label=label)
        prompt, budget = self._prompts[name, label]
        return prompt if budget is None else prompt.model_copy(update={"token_budget": await _read_budget(budget)})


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


def TextPrompt(template: str, **fields: Any) -> _Stored:
    budget = fields.pop("token_budget", None)
    return _Stored(official.TextPrompt(template=template, **_filled(template, fields)), budget)


def ChatPrompt(chat_template: list[dict[str, Any]], **fields: Any) -> _Stored:
    """The segments skip the package's early checks, since §11 lets it make those and fixtures test `render`."""
    budget = fields.pop("token_budget", None)
    sound = [official.ContentSegment(role="user", content="")]
    prompt = official.ChatPrompt(chat_template=sound, **_filled(repr(chat_template), fields))
    return _Stored(prompt.model_copy(update={"chat_template": list(map(_segment, chat_template))}), budget)


def _filled(source: str, fields: dict[str, Any]) -> dict[str, Any]:
    """The fields, with those that a backend fills in."""
    defaults = {"label": "production", "template_hash": official.compute_template_hash(source)}
    return {**defaults, "fetched_at": datetime.now(UTC), **fields}


def _segment(written: dict[str, Any]) -> Any:
    if "placeholder" in written:
        return official.PlaceholderSegment.model_construct(**written)
    content = written["content"]
    blocks = content if isinstance(content, str) else list(map(_block, content))
    return official.ContentSegment.model_construct(role=written["role"], content=blocks)


def _block(written: dict[str, Any]) -> Any:
    """The package has a class for each source of an image."""
    fields = {**written, **written.get("source", {})}
    kinds = {
        "text": official.TextBlockTemplate,
        "url": official.ImageURLBlockTemplate,
        "inline": official.ImageInlineBlockTemplate,
    }
    return kinds[fields.pop("type")].model_construct(**fields)


async def _read_budget(raw: object) -> Any:
    """Making sense of a raw budget is a backend's duty (§5), so the package's own backend does it."""
    files = {"prompt.j2": "", "prompt.config.json": json.dumps({"token_budget": raw})}
    with TemporaryDirectory() as folder:
        return (await _backend_over(Path(folder), files).fetch("prompt")).token_budget


def _backend_over(root: Path, files: dict[str, str]) -> Any:
    for name, text in files.items():
        (root / name).write_text(text)
    return official.FilesystemPromptBackend(root, layout="flat", token_budget_source="per-prompt-sidecar")
