"""Playing prompt backends (§6.8), the calls on them and their managers, and nodes that render a prompt."""

from collections.abc import Mapping
from typing import Any

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.areas.llm.directives import Message
from conformkit.suites.openarmature.areas.llm.play import message_of
from conformkit.suites.openarmature.areas.prompts.directives import (
    MANAGERS,
    PROMPT_CALL,
    RESOLVERS,
    AnyTarget,
    Backend,
    LabelResolver,
    Manager,
    NodeBackend,
    PromptKey,
    RendersGroup,
    Target,
)
from conformkit.suites.openarmature.fixture.problems import did_you_mean
from conformkit.suites.openarmature.player.stage import (
    Action,
    Handler,
    NodeCall,
    NodeSite,
    Part,
    Repertoire,
    Stage,
    StepHandler,
)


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


_ARGUMENTS = {
    "fetch": ("name", "label", "cache_ttl_seconds"),
    "render": ("fetched_prompt", "fetched_prompt_ref", "variables", "placeholders"),
    "get": ("name", "label", "cache_ttl_seconds", "variables", "placeholders"),
    "advance_clock": ("seconds",),
    "construct_prompt_group": ("group_name", "members_refs"),
}
_CHANNELS = {
    "fetch": "prompt",
    "render": "prompt_result",
    "get": "prompt_result",
    "construct_prompt_group": "prompt_group",
}
_READS = ("target", "operation", "capture_as", *{name: None for names in _ARGUMENTS.values() for name in names})


class PromptCalls(Part):
    reads = ("backends", *MANAGERS, *RESOLVERS)

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        declared = zip(
            stage.setup.get("backends", list[Backend]) or (), stage.setup.values.get("backends", ()), strict=True
        )
        self._backends = {each.name: WatchedBackend(stage, each, raw.get("prompts", [])) for each, raw in declared}
        self._managers = {name: self._manager(name) for name in MANAGERS if name in stage.setup}
        if self._backends and "manager" not in self._managers:
            self._managers["manager"] = self._manager("manager")
        self._captures: dict[str, Any] = {}

    async def call(self) -> None:
        stage, operation = self.stage, self._operation()
        stage.record["backend_calls"] = dict.fromkeys(self._backends, 0)
        try:
            returned = await getattr(self, f"_{operation}")()
        except Exception as error:
            stage.note_error(error)
        else:
            stage.record["outcome"] = "completed"
            self._keep(returned, operation)
        stage.record["source_reads"] = {name: backend.source.reads for name, backend in self._backends.items()}

    def _operation(self) -> str:
        """Which operation the call makes. One that would ignore a directive is refused (§8.2)."""
        args = self.stage.args
        grouping = args.require("target", AnyTarget) == "construct_prompt_group"
        operation = "construct_prompt_group" if grouping else args.require("operation", str)
        allowed = {"target", "capture_as", *_ARGUMENTS[operation], *(() if grouping else ("operation",))}
        if stray := [name for name in _READS if name in args and name not in allowed]:
            self.stage.refuse(f"`{stray[0]}` has no effect on `{operation}`.")
        return operation

    def _keep(self, returned: Any, operation: str) -> None:
        if operation in _CHANNELS:
            self.stage.record[_CHANNELS[operation]] = self.stage.plain(returned)
            if (label := self.stage.args.get("capture_as", str)) is not None:
                self._captures[label] = returned

    async def _fetch(self) -> Any:
        return await self._target().fetch(*self._key(), **self._options("cache_ttl_seconds"))

    async def _get(self) -> Any:
        return await self._target(Manager).get(*self._key(), **self._options("cache_ttl_seconds"), **self._inputs())

    async def _render(self) -> Any:
        args, manager = self.stage.args, self._target(Manager)
        if ("fetched_prompt" in args) == ("fetched_prompt_ref" in args):
            self.stage.refuse("`render` needs either `fetched_prompt` or `fetched_prompt_ref`.")
        if key := args.get("fetched_prompt", PromptKey):
            return manager.render(await manager.fetch(key.name, key.label), **self._inputs())
        return manager.render(self._captured(args.require("fetched_prompt_ref", str)), **self._inputs())

    async def _advance_clock(self) -> None:
        self._target(Backend).now += self._required("seconds")

    async def _construct_prompt_group(self) -> Any:
        members = [self._captured(label) for label in self._required("members_refs")]
        return self.api.prompts.PromptGroup(group_name=self._required("group_name"), members=members)

    def _target(self, kind: type[Backend | Manager] | None = None) -> Any:
        target = self.stage.args.require("target", AnyTarget)
        backend = target.backend if isinstance(target, Target) else None
        if kind is (Backend if backend is None else Manager):
            self.stage.refuse(
                f"The `target` of this operation must be a {'backend' if backend is None else 'manager'}."
            )
        if backend is not None:
            return self._named(self._backends, backend, "backend")
        return self._named(self._managers, target if isinstance(target, str) else "manager", "manager")

    def _manager(self, name: str) -> Any:
        declared = self.stage.setup.get(name, Manager) or Manager()
        names = list(self._backends) if declared.backends is None else declared.backends
        if not names:
            self.stage.refuse(f"`{name}` needs at least one backend.")
        resolver = None
        if declared.label_resolver_ref is not None:
            labels = self.stage.setup.require(declared.label_resolver_ref, LabelResolver).mapping
            resolver = self.api.prompts.MappingLabelResolver(labels)
        return self.api.prompts.PromptManager(
            *(self._named(self._backends, each, "backend") for each in names),
            label_resolver=resolver,
            default_cache_ttl_seconds=declared.default_cache_ttl_seconds,
        )

    def _key(self) -> list[str]:
        return [self._required("name"), *self._options("label").values()]

    def _inputs(self) -> dict[str, Any]:
        inputs = self._options("variables")
        if (slots := self.stage.args.get("placeholders", dict[str, list[Message]])) is not None:
            inputs["placeholders"] = {name: [message_of(each, self.stage) for each in slots[name]] for name in slots}
        return inputs

    def _options(self, *names: str) -> dict[str, Any]:
        """An argument that the call does not write is left out, so that the implementation's default applies."""
        return {name: self.stage.args.values[name] for name in names if name in self.stage.args}

    def _required(self, name: str) -> Any:
        if name not in self.stage.args:
            self.stage.refuse(f"Call {self.stage.index + 1} needs `{name}`.")
        return self.stage.args.values[name]

    def _captured(self, label: str) -> Any:
        """A label whose call raised is no fault of the fixture: this call then fails, as that one did."""
        earlier = (step.args.get("capture_as") for step in self.stage.scenario.steps[: self.stage.index])
        self._named({name: None for name in earlier if name is not None}, label, "earlier capture")
        return self._captures[label]

    def _named(self, known: Mapping[str, Any], name: str, kind: str) -> Any:
        if name not in known:
            self.stage.refuse(f"The case has no {kind} `{name}`.{did_you_mean(name, known)}")
        return known[name]


async def _call(stage: Stage) -> None:
    await stage.part(PromptCalls).call()


class NodePrompts(Part):
    reads = ("prompt_backend", "render_variables")

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self._declared = stage.setup.require("prompt_backend", NodeBackend).prompts
        written = list(stage.setup.values["prompt_backend"]["prompts"].values())
        self._manager = self.api.prompts.PromptManager(backend_holding(written, stage))

    async def render(self, key: str) -> Any:
        if key not in self._declared:
            self.stage.refuse(f"`prompt_backend` has no prompt `{key}`.{did_you_mean(key, self._declared)}")
        prompt = self._declared[key]
        return await self._manager.get(prompt.name, prompt.label, self.stage.setup.values.get("render_variables"))


def _renders_prompt(key: str, site: NodeSite) -> Action:
    prompts = site.stage.part(NodePrompts)

    async def act(call: NodeCall) -> None:
        call.exits.enter_context(site.stage.api.prompts.with_active_prompt(await prompts.render(key)))

    return act


def _renders_prompt_group(written: RendersGroup, site: NodeSite) -> Action:
    prompts = site.stage.part(NodePrompts)

    async def act(call: NodeCall) -> None:
        api, members = site.stage.api.prompts, [await prompts.render(key) for key in written.members]
        group = api.PromptGroup(group_name=written.group_name, members=members)
        call.exits.enter_context(api.with_active_prompt_group(group))
        call.exits.enter_context(api.with_active_prompt(members[written.members.index(written.active_prompt)]))

    return act


PLAY = Repertoire(
    parts=(
        PromptCalls,
        NodePrompts,
    ),
    steps={PROMPT_CALL: StepHandler(_call, reads=_READS)},
    actions={"renders_prompt": Handler(_renders_prompt), "renders_prompt_group": Handler(_renders_prompt_group)},
)
