"""LLM providers (llm-provider): one request and response shape over the OpenAI, Anthropic and Gemini wires."""

from conformkit.armature._http import (
    ProviderAuthentication,
    ProviderError,
    ProviderInvalidModel,
    ProviderInvalidRequest,
    ProviderInvalidResponse,
    ProviderModelNotLoaded,
    ProviderRateLimit,
    ProviderUnavailable,
    ProviderUnsupportedContentBlock,
)
from conformkit.armature.llm.config import RuntimeConfig
from conformkit.armature.llm.events import (
    LlmAttemptCancelledEvent,
    LlmCompletionEvent,
    LlmFailedEvent,
    LlmRetryAttemptEvent,
    LlmTokenEvent,
    ToolCallEvent,
    ToolCallFailedEvent,
)
from conformkit.armature.llm.messages import (
    AssistantMessage,
    ContentBlock,
    ForceTool,
    ImageBlock,
    ImageSourceInline,
    ImageSourceURL,
    Message,
    RedactedThinkingBlock,
    SystemMessage,
    TextBlock,
    ThinkingBlock,
    Tool,
    ToolCall,
    ToolChoice,
    ToolMessage,
    UserMessage,
)
from conformkit.armature.llm.provider import Provider
from conformkit.armature.llm.response import FinishReason, Response, Usage
from conformkit.armature.llm.retry import LlmRetryConfig
from conformkit.armature.llm.structured import StructuredOutputInvalid
from conformkit.armature.llm.tool_scope import ToolCallScope, with_tool_call
from conformkit.armature.llm.validation import Capabilities, validate_message
from conformkit.armature.llm.vendors import AnthropicProvider, GeminiProvider, OpenAIProvider

__all__ = [
    "AnthropicProvider",
    "AssistantMessage",
    "Capabilities",
    "ContentBlock",
    "FinishReason",
    "ForceTool",
    "GeminiProvider",
    "ImageBlock",
    "ImageSourceInline",
    "ImageSourceURL",
    "LlmAttemptCancelledEvent",
    "LlmCompletionEvent",
    "LlmFailedEvent",
    "LlmRetryAttemptEvent",
    "LlmRetryConfig",
    "LlmTokenEvent",
    "Message",
    "OpenAIProvider",
    "Provider",
    "ProviderAuthentication",
    "ProviderError",
    "ProviderInvalidModel",
    "ProviderInvalidRequest",
    "ProviderInvalidResponse",
    "ProviderModelNotLoaded",
    "ProviderRateLimit",
    "ProviderUnavailable",
    "ProviderUnsupportedContentBlock",
    "RedactedThinkingBlock",
    "Response",
    "RuntimeConfig",
    "StructuredOutputInvalid",
    "SystemMessage",
    "TextBlock",
    "ThinkingBlock",
    "Tool",
    "ToolCall",
    "ToolCallEvent",
    "ToolCallFailedEvent",
    "ToolCallScope",
    "ToolChoice",
    "ToolMessage",
    "Usage",
    "UserMessage",
    "validate_message",
    "with_tool_call",
]
