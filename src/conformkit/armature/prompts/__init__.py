"""Named, versioned templates: fetched from backends, rendered to messages, and traced (prompt-management)."""

from conformkit.armature.prompts.backends import CachingPromptBackend, InMemoryPromptBackend, PromptBackend
from conformkit.armature.prompts.context import (
    current_prompt_group,
    current_prompt_result,
    with_active_prompt,
    with_active_prompt_group,
)
from conformkit.armature.prompts.errors import (
    PromptError,
    PromptGroupInvalid,
    PromptNotFound,
    PromptRenderError,
    PromptStoreUnavailable,
)
from conformkit.armature.prompts.filesystem import FilesystemPromptBackend
from conformkit.armature.prompts.labels import LabelResolver, MappingLabelResolver
from conformkit.armature.prompts.manager import PromptManager
from conformkit.armature.prompts.prompt import (
    ChatPrompt,
    ContentSegment,
    ImageBlockTemplate,
    PlaceholderSegment,
    Prompt,
    TextBlockTemplate,
    TextPrompt,
    TokenBudget,
)
from conformkit.armature.prompts.result import PromptGroup, PromptResult

__all__ = [
    "CachingPromptBackend",
    "ChatPrompt",
    "ContentSegment",
    "FilesystemPromptBackend",
    "ImageBlockTemplate",
    "InMemoryPromptBackend",
    "LabelResolver",
    "MappingLabelResolver",
    "PlaceholderSegment",
    "Prompt",
    "PromptBackend",
    "PromptError",
    "PromptGroup",
    "PromptGroupInvalid",
    "PromptManager",
    "PromptNotFound",
    "PromptRenderError",
    "PromptResult",
    "PromptStoreUnavailable",
    "TextBlockTemplate",
    "TextPrompt",
    "TokenBudget",
    "current_prompt_group",
    "current_prompt_result",
    "with_active_prompt",
    "with_active_prompt_group",
]
