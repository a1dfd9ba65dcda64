"""What the events of LLM, embedding and rerank calls have in common (graph-engine §6)."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from time import perf_counter
from typing import TYPE_CHECKING, Any
from uuid import uuid4

from conformkit.armature._http import ProviderError
from conformkit.armature.context import CallSite
from conformkit.armature.events import AttributeValue, Event

if TYPE_CHECKING:
    from conformkit.armature.prompts import PromptGroup, PromptResult


@dataclass(frozen=True, kw_only=True)
class CallEvent(Event):
    """An event of one call. `caller_invocation_metadata` is None unless the caller opted in."""

    call_id: str
    caller_invocation_metadata: Mapping[str, AttributeValue] | None = None


@dataclass(frozen=True, kw_only=True)
class ProviderCallEvent(CallEvent):
    """How a call to a provider ended. `request_params` holds only the parameters that the caller set."""

    provider: str
    model: str
    latency_ms: float | None = None
    request_params: Mapping[str, Any] = field(default_factory=dict)
    request_extras: Mapping[str, Any] = field(default_factory=dict)
    active_prompt: "PromptResult | None" = None
    active_prompt_group: "PromptGroup | None" = None


class Stopwatch:
    """Measures the time since it was made."""

    def __init__(self) -> None:
        self._start = perf_counter()

    def elapsed_ms(self) -> float:
        """The time so far."""
        return (perf_counter() - self._start) * 1000


def call_fields(site: CallSite, populate_caller_metadata: bool) -> dict[str, Any]:
    """The fields of a `CallEvent`, for a call that starts now."""
    metadata = site.identity["invocation_metadata"] if populate_caller_metadata else None
    return {**site.identity, "call_id": str(uuid4()), "caller_invocation_metadata": metadata}


def request_fields(params: Mapping[str, Any], extras: Mapping[str, Any]) -> dict[str, Any]:
    """The request's side of a `ProviderCallEvent`, copied, since observers read it after the caller has moved on."""
    # The prompts package imports this one's users, for their messages.
    from conformkit.armature.prompts.context import current_prompt_group, current_prompt_result

    return {
        "request_params": dict(params),
        "request_extras": deepcopy(dict(extras)),
        "active_prompt": current_prompt_result(),
        "active_prompt_group": current_prompt_group(),
    }


def failure_fields(error: ProviderError) -> dict[str, Any]:
    """The fields that say why a provider call failed."""
    return {"error_category": error.category, "error_type": error.error_type, "error_message": str(error)}
