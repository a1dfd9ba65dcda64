"""Playing prompt backends, the calls on them and their managers, and nodes that render a prompt."""

from collections.abc import Awaitable, Callable, Iterable
from functools import cache, partial
from typing import Any

from conformkit.suites.openarmature.plan import Plan
from conformkit.suites.openarmature.plan.operations import UsePrompt
from conformkit.suites.openarmature.plan.steps import AdvanceClock, FetchPrompt, GetPrompt, GroupPrompts, RenderPrompt
from conformkit.suites.openarmature.plan.surroundings import PromptBackend
from conformkit.suites.openarmature.player.graphs import given
from conformkit.suites.openarmature.player.plain import message_of
from conformkit.suites.openarmature.player.stage import Call, Part, Repertoire, Stage


class _Source:
    """What stands behind any cache: it counts its reads, and may be down."""

    def __init__(self, declared: PromptBackend, stage: Stage) -> None:
        self.reads = 0
        self._api = stage.api
        self._backend = _holding(declared.prompts, stage)
        self._unavailable = declared.unavailable

    async def fetch(self, *key: str, **options: Any) -> Any:
        self.reads += 1
        if self._unavailable:
            raise self._api.prompts.PromptStoreUnavailable("the mock backend is unavailable")
        return await self._backend.fetch(*key, **options)


class _WatchedBackend:
    """The implementation's in-memory backend or, on a clock that the Plan moves, its caching one."""

    def __init__(self, declared: PromptBackend, stage: Stage) -> None:
        self.now = self.calls = 0
        self.source = _Source(declared, stage)
        self._backend: Any = self.source
        if declared.caching:
            self._backend = stage.api.prompts.CachingPromptBackend(self._backend, clock=lambda: self.now)

    async def fetch(self, *key: str, **options: Any) -> Any:
        self.calls += 1
        return await self._backend.fetch(*key, **options)


def _holding(prompts: Iterable[Any], stage: Stage) -> Any:
    api = stage.api.prompts
    try:
        return api.InMemoryPromptBackend(
            [(api.TextPrompt if "template" in each else api.ChatPrompt)(**each) for each in prompts]
        )
    except ValueError as error:
        stage.refuse(f"The backend's prompts cannot be built: {error}")


class _Prompts(Part):
    """`returned` has what each step returned. A step that needs the result of one that raised fails as that one did."""

    @staticmethod
    def is_wanted(plan: Plan) -> bool:
        return bool(plan.prompt_backends or plan.prompt_managers or plan.node_prompts) or any(
            isinstance(step, GroupPrompts) for step in plan.steps
        )

    async def start(self) -> None:
        self.backends = {name: _WatchedBackend(each, self.stage) for name, each in self.plan.prompt_backends.items()}
        self.manager = cache(self._manager)
        self.for_nodes = self.api.prompts.PromptManager(_holding(self.plan.node_prompts, self.stage))
        self.returned: dict[int, Any] = {}

    def _manager(self, name: str) -> Any:
        api, declared = self.api.prompts, self.plan.prompt_managers[name]
        return api.PromptManager(
            *(self.backends[each] for each in declared.backends),
            label_resolver=None if declared.labels is None else api.MappingLabelResolver(declared.labels),
            default_cache_ttl_seconds=declared.default_cache_ttl_seconds,
        )


async def _take(call: Callable[[Any, _Prompts], Awaitable[Any]], channel: str | None, step: Any, stage: Stage) -> None:
    prompts = stage.part(_Prompts)
    for backend in prompts.backends.values():
        backend.calls = 0
    try:
        returned = prompts.returned[stage.index] = await call(step, prompts)
    except Exception as error:
        stage.note_error(error)
    else:
        stage.record |= {"outcome": "completed", **({channel: stage.plain(returned)} if channel else {})}
    stage.record["backend_calls"] = {name: backend.calls for name, backend in prompts.backends.items()}
    stage.record["source_reads"] = {name: backend.source.reads for name, backend in prompts.backends.items()}


async def _fetch(step: FetchPrompt, prompts: _Prompts) -> Any:
    target = prompts.manager(str(step.manager)) if step.backend is None else prompts.backends[step.backend]
    return await target.fetch(*given(step.key, "name", "label").values(), **given(step, "cache_ttl_seconds"))


async def _get(step: GetPrompt, prompts: _Prompts) -> Any:
    options = given(step, "cache_ttl_seconds") | _inputs(step, prompts)
    return await prompts.manager(step.manager).get(*given(step.key, "name", "label").values(), **options)


async def _render(step: RenderPrompt, prompts: _Prompts) -> Any:
    manager, source = prompts.manager(step.manager), step.prompt
    prompt = prompts.returned[source] if isinstance(source, int) else await manager.fetch(source.name, source.label)
    return manager.render(prompt, **_inputs(step, prompts))


async def _group(step: GroupPrompts, prompts: _Prompts) -> Any:
    members = [prompts.returned[index] for index in step.members]
    return prompts.api.prompts.PromptGroup(group_name=step.name, members=members)


async def _advance_clock(step: AdvanceClock, prompts: _Prompts) -> None:
    prompts.backends[step.backend].now += step.seconds


def _inputs(step: GetPrompt | RenderPrompt, prompts: _Prompts) -> dict[str, Any]:
    inputs = given(step, "variables")
    if (slots := step.placeholders) is not None:
        inputs["placeholders"] = {name: [message_of(each, prompts.api) for each in slots[name]] for name in slots}
    return inputs


async def _use_prompt(op: UsePrompt, call: Call) -> None:
    api, manager = call.stage.api.prompts, call.stage.part(_Prompts).for_nodes
    members = [await manager.get(key.name, key.label, op.variables) for key in op.members]
    if op.group is not None:
        call.exits.enter_context(api.with_active_prompt_group(api.PromptGroup(group_name=op.group, members=members)))
    call.exits.enter_context(api.with_active_prompt(members[op.active]))


PLAY = Repertoire(
    parts=(_Prompts,),
    operations={UsePrompt: _use_prompt},
    steps={
        FetchPrompt: partial(_take, _fetch, "prompt"),
        GetPrompt: partial(_take, _get, "prompt_result"),
        RenderPrompt: partial(_take, _render, "prompt_result"),
        GroupPrompts: partial(_take, _group, "prompt_group"),
        AdvanceClock: partial(_take, _advance_clock, None),
    },
)
