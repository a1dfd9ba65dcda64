"""The prompt backends that a case declares (§6.8)."""

from typing import Any

from conformkit.drivers.openarmature.stage import Stage
from conformkit.runner.driver import Json
from conformkit.suites.openarmature.inputs.prompts import Backend


class _Source:
    """What stands behind any cache: it counts its reads, and may be down."""

    def __init__(self, stage: Stage, prompts: list[Json], *, unavailable: bool) -> None:
        self.reads = 0
        self._api = stage.api
        self._backend = backend_holding(prompts, stage)
        self._unavailable = unavailable

    async def fetch(self, *key: str, **options: Any) -> Any:
        self.reads += 1
        if self._unavailable:
            raise self._api.prompts.PromptStoreUnavailable("the mock backend is unavailable")
        return await self._backend.fetch(*key, **options)


class WatchedBackend:
    """The implementation's in-memory backend or, on a clock that the case moves, its caching one."""

    def __init__(self, stage: Stage, declared: Backend, prompts: list[Json]) -> None:
        self.now = 0
        self.source = _Source(stage, prompts, unavailable=declared.simulate_unavailable)
        self._stage = stage
        self._name = declared.name
        self._backend: Any = self.source
        if declared.caching:
            self._backend = stage.api.prompts.CachingPromptBackend(self._backend, clock=lambda: self.now)

    async def fetch(self, *key: str, **options: Any) -> Any:
        self._stage.record["backend_calls"][self._name] += 1
        return await self._backend.fetch(*key, **options)


def backend_holding(prompts: list[Json], stage: Stage) -> Any:
    try:
        return stage.api.prompts.InMemoryPromptBackend([_prompt(written, stage) for written in prompts])
    except ValueError as error:
        stage.refuse(f"The backend's prompts cannot be built: {error}")


def _prompt(written: Json, stage: Stage) -> Any:
    fields = {name: value for name, value in written.items() if value is not None}
    if reference := fields.pop("langfuse_prompt_reference", None):
        fields["observability_entities"] = {**fields.get("observability_entities", {}), "langfuse_prompt": reference}
    prompts = stage.api.prompts
    return prompts.TextPrompt(**fields) if "template" in fields else prompts.ChatPrompt(**fields)
