"""Retrying within one `complete()` call, with overrides and re-asks (llm-provider §7.1)."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from conformkit.armature._http import ProviderError
from conformkit.armature.llm.config import RuntimeConfig
from conformkit.armature.llm.events import RetryReason
from conformkit.armature.llm.messages import AssistantMessage, Message, UserMessage
from conformkit.armature.llm.request import Request
from conformkit.armature.llm.response import Response
from conformkit.armature.llm.structured import StructuredOutputInvalid
from conformkit.armature.pipeline import RetryConfig

Reask: TypeAlias = Callable[[StructuredOutputInvalid], str]
Attempt: TypeAlias = Callable[[Request, RetryReason | None], Awaitable[Response]]


@dataclass(frozen=True, slots=True)
class LlmRetryConfig(RetryConfig):
    """A `RetryConfig` whose retries can differ from the first attempt.

    Retry *i* runs with entry *i* of `per_attempt_override` laid over the call's config, and the last entry carries
    forward. With `reask`, an answer that breaks the `response_schema` is retried too: the answer and the text that
    `reask` returns for it join the conversation. An empty answer would be no valid message, and is not re-asked.
    A `classifier` is given None for the state.
    """

    per_attempt_override: Sequence[RuntimeConfig] | None = None
    reask: Reask | None = None


async def with_retries(attempt: Attempt, request: Request, retry: RetryConfig) -> Response:
    """The first response that `attempt` gives, or its last error."""
    adaptive = retry if isinstance(retry, LlmRetryConfig) else LlmRetryConfig()
    current = request
    reason: RetryReason | None = None
    for index in range(retry.max_attempts - 1):
        try:
            return await attempt(current, reason)
        except ProviderError as error:
            if adaptive.reask and isinstance(error, StructuredOutputInvalid) and error.output_content:
                reason, messages = "reask", (*current.messages, *reask_turns(error, adaptive.reask))
            elif retry.allows_another(error, None, index):
                reason, messages = "transient", current.messages
            else:
                raise
            if retry.on_retry:
                await retry.on_retry(error, index)
            wait = retry.wait_after(error, index)
        await asyncio.sleep(wait)
        config = config_of_retry(request.config, adaptive.per_attempt_override or (), index)
        current = request.model_copy(update={"messages": messages, "config": config})
    return await attempt(current, reason)


def reask_turns(error: StructuredOutputInvalid, reask: Reask) -> list[Message]:
    """The model's own words and the caller's correction."""
    return [AssistantMessage(content=error.output_content), UserMessage(content=reask(error))]


def config_of_retry(base: RuntimeConfig, overrides: Sequence[RuntimeConfig], index: int) -> RuntimeConfig:
    """Each override lies over the base, not over the override before it."""
    return base.overridden_by(overrides[min(index, len(overrides) - 1)]) if overrides else base
