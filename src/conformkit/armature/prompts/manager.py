"""Fetching with fallback, and rendering (prompt-management §6, §9)."""

import logging
from collections.abc import Mapping, Sequence

from conformkit.armature.llm.messages import Message
from conformkit.armature.prompts.backends import PromptBackend, reject_negative_ttl
from conformkit.armature.prompts.errors import PromptError, PromptStoreUnavailable
from conformkit.armature.prompts.labels import LabelResolver
from conformkit.armature.prompts.prompt import DEFAULT_LABEL, Prompt
from conformkit.armature.prompts.result import PromptResult

_log = logging.getLogger(__name__)


class PromptManager:
    """Fetches prompts from the first of its backends that is available, and renders them."""

    def __init__(
        self,
        *backends: PromptBackend,
        label_resolver: LabelResolver | None = None,
        default_cache_ttl_seconds: int | None = None,
    ) -> None:
        if not backends:
            raise ValueError("a PromptManager needs at least one backend")
        reject_negative_ttl(default_cache_ttl_seconds, "default_cache_ttl_seconds")
        self._backends = backends
        self._resolver = label_resolver
        self._default_ttl = default_cache_ttl_seconds

    async def fetch(self, name: str, label: str | None = None, *, cache_ttl_seconds: int | None = None) -> Prompt:
        """The prompt from the first backend that is available. Without a `label`, the resolver picks one.

        A cache may serve a copy up to `cache_ttl_seconds` old. Raises `PromptNotFound` if that backend lacks the
        prompt, `PromptStoreUnavailable` if none is available, and `ValueError` for a negative age.
        """
        reject_negative_ttl(cache_ttl_seconds)
        label = choose_label(name, label, self._resolver)
        ttl = choose_ttl(cache_ttl_seconds, self._default_ttl)
        outages: list[PromptError] = []
        for backend in self._backends:
            try:
                return await backend.fetch(name, label, cache_ttl_seconds=ttl)
            except PromptError as error:
                if not falls_back(error):
                    raise
                _log.warning("%s is unavailable for prompt %r: %s", type(backend).__name__, name, error)
                outages.append(error)
        reasons = "; ".join(map(str, outages))
        raise PromptStoreUnavailable(f"no backend is available for prompt {name!r}: {reasons}") from outages[-1]

    def render(
        self,
        prompt: Prompt,
        variables: Mapping[str, object] | None = None,
        *,
        placeholders: Mapping[str, Sequence[Message]] | None = None,
    ) -> PromptResult:
        """Apply the variables, and fill a chat prompt's placeholders. A missing one raises `PromptRenderError`."""
        # Providers import this package for the active prompt, and should not pay for Jinja2.
        from conformkit.armature.prompts.rendering import render

        return render(prompt, variables or {}, placeholders or {})

    async def get(
        self,
        name: str,
        label: str | None = None,
        variables: Mapping[str, object] | None = None,
        *,
        placeholders: Mapping[str, Sequence[Message]] | None = None,
        cache_ttl_seconds: int | None = None,
    ) -> PromptResult:
        """`fetch`, then `render`. It takes the arguments of both, and raises what they raise."""
        prompt = await self.fetch(name, label, cache_ttl_seconds=cache_ttl_seconds)
        return self.render(prompt, variables, placeholders=placeholders)


def choose_label(name: str, explicit: str | None, resolver: LabelResolver | None) -> str:
    """The caller's label, else the resolver's, else the default."""
    if explicit is not None:
        return explicit
    return DEFAULT_LABEL if resolver is None else resolver.resolve(name)


def choose_ttl(explicit: int | None, default: int | None) -> int | None:
    """The call's limit, even of 0, else the manager's."""
    return default if explicit is None else explicit


def falls_back(error: PromptError) -> bool:
    """§9: only an outage does. Falling back on a missing prompt would bring back one that was retired."""
    return isinstance(error, PromptStoreUnavailable)
