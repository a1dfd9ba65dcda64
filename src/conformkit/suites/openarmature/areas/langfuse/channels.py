"""What the Langfuse recorder holds (§6.4), under the field names of observability §8."""

from typing import Any, NotRequired, TypedDict

from conformkit.suites.openarmature.observation import Channel


class LangfuseObservation(TypedDict):
    """A field that the observer left unset is null or missing. `usage` is also what §8 calls `usageDetails`."""

    type: str
    name: str | None
    metadata: dict[str, Any]
    children: "list[LangfuseObservation]"
    level: NotRequired[str | None]
    statusMessage: NotRequired[str | None]
    input: NotRequired[Any]
    output: NotRequired[Any]
    model: NotRequired[str | None]
    modelParameters: NotRequired[dict[str, Any] | None]
    usage: NotRequired[dict[str, Any] | None]
    prompt_entity_link: NotRequired[Any]


class LangfuseTrace(TypedDict):
    """One invocation, or one detached part of it, with its top-level observations."""

    id: str
    name: str | None
    metadata: dict[str, Any]
    observations: list[LangfuseObservation]
    input: NotRequired[Any]
    output: NotRequired[Any]
    sessionId: NotRequired[str | None]
    userId: NotRequired[str | None]


CHANNELS = [
    Channel("langfuse_traces", list[LangfuseTrace], "Each trace that the step began or changed, as the step left it."),
]
