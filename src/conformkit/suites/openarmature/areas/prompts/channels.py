"""What a call on a prompt backend or manager returned, under the field names of prompt-management §3, §4 and §10."""

from typing import Any, TypedDict

from conformkit.suites.openarmature.observation import Channel


class Prompt(TypedDict):
    """It also has the record's other fields. One that is unset is null or missing."""

    name: str
    version: str
    label: str
    template_hash: str


class PromptResult(Prompt):
    """A rendered prompt. It also has the record's other fields."""

    rendered_hash: str | None
    messages: list[dict[str, Any]]


class PromptGroup(TypedDict):
    """A group of rendered prompts (prompt-management §10)."""

    group_name: str
    members: list[PromptResult]


class _Settings(TypedDict, total=False):
    fetched_at: str | float | None
    sampling: dict[str, Any] | None
    token_budget: dict[str, int | None] | None
    observability_entities: dict[str, Any] | None


class FetchedPrompt(Prompt, _Settings, total=False):
    """A prompt (prompt-management §3). A field that is unset is null or missing."""

    template: str | None
    chat_template: list[dict[str, Any]] | None
    metadata: dict[str, Any] | None


class RenderedPrompt(PromptResult, _Settings, total=False):
    """A rendered prompt (prompt-management §4). A field that is unset is null or missing."""

    variables: dict[str, Any] | None
    rendered_at: str | float | None


CHANNELS = [
    Channel("prompt", Prompt, "What `fetch` returned.", exact=FetchedPrompt),
    Channel("prompt_result", PromptResult, "What `render` or `get` returned.", exact=RenderedPrompt),
    Channel("prompt_group", PromptGroup, "The group that was constructed."),
    Channel("backend_calls", dict[str, int], "How often the step called each backend's `fetch`."),
    Channel("source_reads", dict[str, int], "How many fetches have so far reached each backend's source."),
]
