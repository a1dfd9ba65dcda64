"""Prompt backends and managers, the calls made on them (§6.8), and nodes that render a prompt."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal, TypeAlias

from msgspec import Meta, Struct

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.fixture.entries import Block, Directives, Input, Steps
from conformkit.suites.openarmature.scenario import CASE, NODE

PROMPT_CALL = "prompt_call"
PROMPT_OUTCOME = "prompt_outcome"

MANAGERS = ("manager", "secondary_manager", "tertiary_manager")
RESOLVERS = ("label_resolver", "tertiary_label_resolver")

Seconds: TypeAlias = Annotated[int, Meta(ge=0)]
Operation: TypeAlias = Literal["fetch", "render", "get", "advance_clock"]


class ImageSource(Struct, frozen=True):
    type: Literal["url", "inline"]
    url: str | None = None
    base64_data: str | None = None


class BlockTemplate(Struct, frozen=True):
    type: Literal["text", "image"]
    text: str | None = None
    source: ImageSource | None = None
    media_type: str | None = None
    detail: Literal["auto", "low", "high"] | None = None


class Segment(Struct, frozen=True):
    """Either a `role` with its `content`, or a `placeholder`."""

    role: Literal["system", "user", "assistant"] | None = None
    content: str | list[BlockTemplate] | None = None
    placeholder: str | None = None


class StoredPrompt(Struct, frozen=True):
    """`token_budget` is the backend's raw configuration, which may be malformed."""

    name: str
    version: str
    label: str = "production"
    template: str | None = None
    chat_template: list[Segment] | None = None
    template_hash: str | None = None
    sampling: dict[str, Any] | None = None
    token_budget: Any = None
    observability_entities: dict[str, Any] | None = None
    langfuse_prompt_reference: str | None = None
    metadata: dict[str, Any] | None = None


class Backend(Struct, frozen=True):
    name: str
    prompts: list[StoredPrompt] = []
    caching: bool = False
    simulate_unavailable: bool = False


class Manager(Struct, frozen=True):
    """Without `backends`, it has all of the case's, in order."""

    backends: list[str] | None = None
    label_resolver_ref: Literal["label_resolver", "tertiary_label_resolver"] | None = None
    default_cache_ttl_seconds: Seconds | None = None


class LabelResolver(Struct, frozen=True):
    mapping: dict[str, str]


class Target(Struct, frozen=True):
    backend: str | None = None
    manager: Literal[True] | None = None


AnyTarget: TypeAlias = Literal["manager", "secondary_manager", "tertiary_manager", "construct_prompt_group"] | Target


class PromptKey(Struct, frozen=True):
    name: str
    label: str | None = None


class NodeBackend(Struct, frozen=True):
    """`type` says which kind of backend the prompts stand for. They are served from memory either way."""

    prompts: dict[str, StoredPrompt]
    type: Literal["filesystem", "in_memory", "mock_with_langfuse_reference"] = "in_memory"


class RendersGroup(Struct, frozen=True):
    group_name: str
    members: list[str]
    active_prompt: str


def _prompt_faults(prompts: Json) -> Iterator[str]:
    for prompt in prompts:
        if ("template" in prompt) == ("chat_template" in prompt):
            yield f"The prompt `{prompt['name']}` needs either `template` or `chat_template`."
        if any(each.keys() not in ({"role", "content"}, {"placeholder"}) for each in prompt.get("chat_template") or ()):
            yield f"Each segment of `{prompt['name']}` needs either `role` and `content`, or `placeholder`."


def _backend_faults(backends: Json) -> Iterator[str]:
    if len({backend["name"] for backend in backends}) < len(backends):
        yield "Each backend needs a name of its own."
    for backend in backends:
        yield from _prompt_faults(backend.get("prompts", ()))


def _target_faults(target: Json) -> Iterator[str]:
    if isinstance(target, dict) and [value is not None for value in target.values()] != [True]:
        yield "A `target` names either a `backend` or the `manager`."


def _group_faults(group: Json) -> Iterator[str]:
    if group["active_prompt"] not in group["members"]:
        yield f"The active prompt `{group['active_prompt']}` is not among the `members`."


DIRECTIVES: Directives = {
    "prompt-management": [
        Input("backends", CASE, list[Backend], rule=_backend_faults, help="Prompt backends, and what they hold."),
        *(Input(name, CASE, Manager, help="A prompt manager over the case's backends.") for name in MANAGERS),
        *(Input(name, CASE, LabelResolver, help="Labels by prompt name, and a `default`.") for name in RESOLVERS),
        Steps("calls", CASE, PROMPT_CALL, help="Calls on a backend or a manager, made in this order."),
        Steps("secondary_calls", CASE, PROMPT_CALL, rank=1, help="Further `calls`."),
        Steps("tertiary_calls", CASE, PROMPT_CALL, rank=2, help="Further `calls`."),
        Block("expected", PROMPT_CALL, PROMPT_OUTCOME, section="4", help="The assertions on this call."),
        Input("target", PROMPT_CALL, AnyTarget, rule=_target_faults, help="What is called."),
        Input("operation", PROMPT_CALL, Operation, help="Which of the target's operations is called."),
        Input("name", PROMPT_CALL, str, help="The prompt to fetch."),
        Input("label", PROMPT_CALL, str, help="The label to fetch it under."),
        Input("cache_ttl_seconds", PROMPT_CALL, int, help="How old a cached prompt may be. A negative age is refused."),
        Input("default_cache_ttl_seconds", PROMPT_CALL, int, help="The call makes its manager, with this default."),
        Input("seconds", PROMPT_CALL, Seconds, help="How far `advance_clock` moves a caching backend's clock."),
        Input("fetched_prompt", PROMPT_CALL, PromptKey, help="The prompt to render, which is fetched first."),
        Input("fetched_prompt_ref", PROMPT_CALL, str, help="The prompt to render, which an earlier call captured."),
        Input("variables", PROMPT_CALL, dict[str, Any], help="The template's variables."),
        Input("placeholders", PROMPT_CALL, dict[str, list[dict[str, Any]]], help="The messages for each placeholder."),
        Input("group_name", PROMPT_CALL, str, help="The name of the group to construct."),
        Input("members_refs", PROMPT_CALL, list[str], help="The group's members, which earlier calls captured."),
        Input("capture_as", PROMPT_CALL, str, binds_label=True, help="A name for what the call returns."),
    ],
    "observability": [
        Input(
            "prompt_backend",
            CASE,
            NodeBackend,
            rule=lambda backend: _prompt_faults(backend["prompts"].values()),
            help="The prompts that nodes render.",
        ),
        Input("render_variables", CASE, dict[str, Any], help="The variables with which nodes render prompts."),
        Input("renders_prompt", NODE, str, help="Renders this prompt, which stays active until the node ends."),
        Input(
            "renders_prompt_group",
            NODE,
            RendersGroup,
            rule=_group_faults,
            help="Renders a group of prompts. The group and one member stay active until the node ends.",
        ),
    ],
}
