"""The step that calls a prompt backend or a manager."""

from collections.abc import Mapping
from typing import Any

from conformkit.drivers.openarmature import tables
from conformkit.drivers.openarmature.completions import message_of
from conformkit.drivers.openarmature.parts.prompt_backends import WatchedBackend
from conformkit.drivers.openarmature.stage import Part, Stage
from conformkit.suites.openarmature.inputs.llm import Message
from conformkit.suites.openarmature.inputs.prompts import (
    MANAGERS,
    PROMPT_CALL,
    RESOLVERS,
    AnyTarget,
    Backend,
    LabelResolver,
    Manager,
    PromptKey,
    Target,
)
from conformkit.suites.openarmature.problems import did_you_mean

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


@tables.part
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


@tables.step(PROMPT_CALL, reads=_READS)
async def _call(stage: Stage) -> None:
    await stage.part(PromptCalls).call()
