"""The backend protocol, and the two backends that live in memory (prompt-management §5)."""

import time
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from typing import NamedTuple, Protocol

from conformkit.armature.prompts.errors import PromptNotFound
from conformkit.armature.prompts.prompt import DEFAULT_LABEL, Prompt


class PromptBackend(Protocol):
    """A source of prompts."""

    async def fetch(self, name: str, label: str = DEFAULT_LABEL, *, cache_ttl_seconds: int | None = None) -> Prompt:
        """Return the prompt, or raise `PromptNotFound` or `PromptStoreUnavailable`."""


def reject_negative_ttl(seconds: int | None, argument: str = "cache_ttl_seconds") -> None:
    """A time to live is unset, or not negative."""
    if seconds is not None and seconds < 0:
        raise ValueError(f"{argument} must be 0 or more, not {seconds}")


class InMemoryPromptBackend:
    """Serves a fixed set of prompts."""

    def __init__(self, prompts: Iterable[Prompt]) -> None:
        self._prompts: dict[tuple[str, str], Prompt] = {}
        for prompt in prompts:
            if (prompt.name, prompt.label) in self._prompts:
                raise ValueError(f"prompt {prompt.name!r} is given twice under the label {prompt.label!r}")
            self._prompts[prompt.name, prompt.label] = prompt

    async def fetch(self, name: str, label: str = DEFAULT_LABEL, *, cache_ttl_seconds: int | None = None) -> Prompt:
        """The prompt with this name and label. Raises `PromptNotFound`."""
        reject_negative_ttl(cache_ttl_seconds)
        if (name, label) not in self._prompts:
            raise PromptNotFound(f"no prompt {name!r} has the label {label!r}", name=name, label=label)
        return self._prompts[name, label].model_copy(update={"fetched_at": datetime.now(UTC)})


class _Entry(NamedTuple):
    prompt: Prompt
    read_at: float


class CachingPromptBackend:
    """Remembers what another backend returned. Without a `cache_ttl_seconds`, an entry of any age is served."""

    def __init__(self, source: PromptBackend, *, clock: Callable[[], float] = time.monotonic) -> None:
        self._source = source
        self._clock = clock
        self._entries: dict[tuple[str, str], _Entry] = {}

    async def fetch(self, name: str, label: str = DEFAULT_LABEL, *, cache_ttl_seconds: int | None = None) -> Prompt:
        """The remembered prompt, unless it is older than `cache_ttl_seconds`: then the source's, or its error."""
        reject_negative_ttl(cache_ttl_seconds)
        now = self._clock()
        entry = self._entries.get((name, label))
        if entry is not None and is_fresh(now - entry.read_at, cache_ttl_seconds):
            return entry.prompt
        try:
            prompt = await self._source.fetch(name, label, cache_ttl_seconds=cache_ttl_seconds)
        except PromptNotFound:
            # §9: a prompt that was retired must not come back from the cache.
            self._entries.pop((name, label), None)
            raise
        self._entries[name, label] = _Entry(prompt, now)
        return prompt


def is_fresh(age: float, ttl: int | None) -> bool:
    """Whether an entry may be served. With a `ttl` of 0, none may."""
    return ttl is None or age < ttl
