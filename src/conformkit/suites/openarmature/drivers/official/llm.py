"""The package's one LLM provider, and the types of a call."""

from dataclasses import dataclass
from typing import Any

from openarmature import llm as official
from openarmature import observability
from openarmature.llm import ForceTool, LlmRetryConfig, RuntimeConfig, SystemMessage, Tool, ToolMessage, UserMessage

from conformkit.suites.openarmature.drivers.official.lacks import call_if_able, lacks
from conformkit.suites.openarmature.drivers.official.transport import bridged

__all__ = [
    "AssistantMessage",
    "Capabilities",
    "ForceTool",
    "LlmRetryConfig",
    "OpenAIProvider",
    "RuntimeConfig",
    "SystemMessage",
    "Tool",
    "ToolMessage",
    "UserMessage",
    "with_tool_call",
]


@dataclass(frozen=True)
class Capabilities:
    images: bool = True
    streaming: bool = True
    structured_output: bool = True


class OpenAIProvider:
    """Of the package's probes for `ready()`, it takes the one that asks the list of models, which fixtures mock."""

    def __init__(self, transport: Any, capabilities: Capabilities | None = None, **settings: Any) -> None:
        able = capabilities or Capabilities()
        if not able.images:
            lacks("way to declare that a model takes no images")
        self._provider = official.OpenAIProvider(
            transport=bridged(transport),
            force_prompt_augmentation_fallback=not able.structured_output,
            readiness_probe="models",
            **{name: value for name, value in settings.items() if value is not None},
        )

    def __getattr__(self, name: str) -> Any:
        return getattr(self._provider, name)

    async def complete(self, **arguments: Any) -> Any:
        return await call_if_able(self._provider.complete, **arguments)


def AssistantMessage(**fields: Any) -> Any:
    if isinstance(fields.get("content"), list | tuple):
        lacks("content blocks in an assistant message")
    return official.AssistantMessage(**fields)


def with_tool_call(*arguments: Any, **options: Any) -> Any:
    return call_if_able(observability.with_tool_call, *arguments, **options)
