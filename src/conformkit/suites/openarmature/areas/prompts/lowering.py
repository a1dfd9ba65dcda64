"""Lowering prompt backends (§6.8), the calls on them and their managers, and nodes that render a prompt."""

from collections.abc import Callable, Collection
from typing import Any, NamedTuple, cast

from msgspec.structs import replace

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.areas.llm.directives import Message
from conformkit.suites.openarmature.areas.llm.lowering import message_of
from conformkit.suites.openarmature.areas.prompts import directives as written
from conformkit.suites.openarmature.fixture.problems import did_you_mean
from conformkit.suites.openarmature.lowering.draft import (
    CaseRule,
    Draft,
    NodeSite,
    Rule,
    Rules,
    StepRule,
    StepSite,
    refuse,
)
from conformkit.suites.openarmature.plan.operations import Operation, PromptKey, UsePrompt
from conformkit.suites.openarmature.plan.steps import (
    AdvanceClock,
    FetchPrompt,
    GetPrompt,
    GroupPrompts,
    RenderPrompt,
    Step,
)
from conformkit.suites.openarmature.plan.surroundings import PromptBackend, PromptManager, StoredPrompt

_OWN_DEFAULT = "default_cache_ttl_seconds"


def _backends(draft: Draft) -> None:
    for each in draft.setup.values.get("backends", ()):
        prompts = [_prompt(prompt) for prompt in each.get("prompts", ())]
        backend = PromptBackend(prompts, each.get("caching", False), each.get("simulate_unavailable", False))
        draft.plan.prompt_backends[each["name"]] = backend
    implied = ["manager"] if draft.plan.prompt_backends else []
    draft.plan.prompt_managers = {
        name: _manager(name, draft) for name in (*draft.setup.among(*written.MANAGERS), *implied)
    }


def _prompt(prompt: Json) -> StoredPrompt:
    fields: Any = {"label": "production", **_without_nulls(prompt)}
    if "chat_template" in fields:
        fields["chat_template"] = _without_any_null(fields["chat_template"])
    if reference := fields.pop("langfuse_prompt_reference", None):
        fields["observability_entities"] = {**fields.get("observability_entities", {}), "langfuse_prompt": reference}
    return cast(StoredPrompt, fields)


def _without_nulls(fields: Json) -> dict[str, Json]:
    return {name: value for name, value in fields.items() if value is not None}


def _without_any_null(value: Json) -> Json:
    if isinstance(value, dict):
        return {name: _without_any_null(member) for name, member in _without_nulls(value).items()}
    return [_without_any_null(item) for item in value] if isinstance(value, list) else value


def _manager(name: str, draft: Draft) -> PromptManager:
    declared, backends = draft.setup.get(name, written.Manager) or written.Manager(), draft.plan.prompt_backends
    names = list(backends) if declared.backends is None else declared.backends
    if not names:
        refuse(f"`{name}` needs at least one backend.")
    resolver = declared.label_resolver_ref
    labels = draft.setup.require(resolver, written.LabelResolver).mapping if resolver else None
    return PromptManager(
        [_named(backends, each, "backend") for each in names], labels, declared.default_cache_ttl_seconds
    )


def _named(known: Collection[str], name: str, kind: str) -> str:
    if name not in known:
        refuse(f"The case has no {kind} `{name}`.{did_you_mean(name, known)}")
    return name


def _fetch(site: StepSite) -> Step:
    kind, name = _target(site)
    return FetchPrompt(_key(site), **{kind: name}, **site.args.among("cache_ttl_seconds"))


def _get(site: StepSite) -> Step:
    return GetPrompt(_target(site, "manager")[1], _key(site), **site.args.among("cache_ttl_seconds"), **_inputs(site))


def _render(site: StepSite) -> Step:
    args, manager = site.args, _target(site, "manager")[1]
    if ("fetched_prompt" in args) == ("fetched_prompt_ref" in args):
        refuse("`render` needs either `fetched_prompt` or `fetched_prompt_ref`.")
    prompt = args.get("fetched_prompt", PromptKey) or _captured(args.require("fetched_prompt_ref", str), site)
    return RenderPrompt(manager, prompt, **_inputs(site))


def _advance_clock(site: StepSite) -> Step:
    return AdvanceClock(_target(site, "backend")[1], _required("seconds", site))


def _group(site: StepSite) -> Step:
    members = [_captured(label, site) for label in _required("members_refs", site)]
    return GroupPrompts(_required("group_name", site), members)


def _target(site: StepSite, wanted: str | None = None) -> tuple[str, Any]:
    """Whether the call is on a `backend` or a `manager`, and on which."""
    target, plan = site.args.require("target", written.AnyTarget), site.draft.plan
    backend = target.backend if isinstance(target, written.Target) else None
    if wanted not in (None, "manager" if backend is None else "backend"):
        refuse(f"The `target` of this operation must be a {wanted}.")
    if backend is not None:
        if _OWN_DEFAULT in site.args:
            refuse(f"`{_OWN_DEFAULT}` has no effect on a backend.")
        return "backend", _named(plan.prompt_backends, backend, "backend")
    name = _named(plan.prompt_managers, target if isinstance(target, str) else "manager", "manager")
    if (seconds := site.args.get(_OWN_DEFAULT, int)) is None:
        return "manager", name
    own = f"{name} of step {site.index}"
    plan.prompt_managers[own] = replace(plan.prompt_managers[name], default_cache_ttl_seconds=seconds)
    return "manager", own


def _key(site: StepSite) -> PromptKey:
    return PromptKey(_required("name", site), site.args.get("label", str))


def _inputs(site: StepSite) -> dict[str, Any]:
    inputs = site.args.among("variables")
    if (slots := site.args.get("placeholders", dict[str, list[Message]])) is not None:
        inputs["placeholders"] = {name: [message_of(each) for each in slots[name]] for name in slots}
    return inputs


def _required(name: str, site: StepSite) -> Any:
    if name not in site.args:
        refuse(f"Call {site.index + 1} needs `{name}`.")
    return site.args.values[name]


def _captured(label: str, site: StepSite) -> int:
    """The index of the last step before this one that captured its result under the label."""
    earlier = enumerate(site.draft.scenario.steps[: site.index])
    indices: dict[str, int] = {step.args["capture_as"]: index for index, step in earlier if "capture_as" in step.args}
    return indices[_named(indices, label, "earlier capture")]


class _Call(NamedTuple):
    lower: Callable[[StepSite], Step]
    reads: tuple[str, ...]


_GROUPING = "construct_prompt_group"
_FOR_A_RESULT = ("variables", "placeholders", _OWN_DEFAULT)
_CALLS = {
    "fetch": _Call(_fetch, ("operation", "name", "label", "cache_ttl_seconds", _OWN_DEFAULT)),
    "render": _Call(_render, ("operation", "fetched_prompt", "fetched_prompt_ref", *_FOR_A_RESULT)),
    "get": _Call(_get, ("operation", "name", "label", "cache_ttl_seconds", *_FOR_A_RESULT)),
    "advance_clock": _Call(_advance_clock, ("operation", "seconds")),
    _GROUPING: _Call(_group, ("group_name", "members_refs")),
}
_ARGUMENTS = tuple({name: None for call in _CALLS.values() for name in call.reads})


def _call(site: StepSite) -> Step:
    grouping = site.args.require("target", written.AnyTarget) == _GROUPING
    operation = _GROUPING if grouping else site.args.require("operation", str)
    if stray := [name for name in site.args.among(*_ARGUMENTS) if name not in _CALLS[operation].reads]:
        refuse(f"`{stray[0]}` has no effect on `{operation}`.")
    site.draft.record("prompt", "prompt_result", "prompt_group", "backend_calls", "source_reads")
    return _CALLS[operation].lower(site)


def _node_prompts(draft: Draft) -> None:
    draft.plan.node_prompts = [
        _prompt(each) for each in draft.setup.require("prompt_backend", dict[str, Json])["prompts"].values()
    ]


def _use(keys: list[str], site: NodeSite) -> UsePrompt:
    setup = site.draft.setup
    declared = setup.require("prompt_backend", written.NodeBackend).prompts
    for key in (key for key in keys if key not in declared):
        refuse(f"`prompt_backend` has no prompt `{key}`.{did_you_mean(key, declared)}")
    site.draft.prompt_is_active = True
    members = [PromptKey(declared[key].name, declared[key].label) for key in keys]
    return UsePrompt(members, setup.values.get("render_variables"))


def _renders_prompt(key: str, site: NodeSite) -> list[Operation]:
    return [_use([key], site)]


def _renders_prompt_group(group: written.RendersGroup, site: NodeSite) -> list[Operation]:
    use = _use(group.members, site)
    use.group, use.active = group.group_name, group.members.index(group.active_prompt)
    return [use]


RULES = Rules(
    cases=(
        CaseRule(_backends, reads=("backends", *written.MANAGERS, *written.RESOLVERS)),
        CaseRule(_node_prompts, reads=("prompt_backend", "render_variables")),
    ),
    steps={written.PROMPT_CALL: StepRule(_call, reads=("target", "capture_as", *_ARGUMENTS))},
    actions={"renders_prompt": Rule(_renders_prompt), "renders_prompt_group": Rule(_renders_prompt_group)},
)
