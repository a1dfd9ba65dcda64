"""The four error categories of prompt-management §11."""

from collections.abc import Iterable

from conformkit.armature.errors import ArmatureError


class PromptError(ArmatureError):
    """Fetching, rendering or grouping prompts failed."""


class PromptNotFound(PromptError):
    """No prompt has this name and label. A manager does not try its next backend (§9)."""

    category = "prompt_not_found"

    def __init__(self, message: str, *, name: str, label: str) -> None:
        super().__init__(message)
        self.name = name
        self.label = label


class PromptStoreUnavailable(PromptError):
    """A backend could not be read. A manager tries its next backend (§9)."""

    category = "prompt_store_unavailable"


class PromptRenderError(PromptError):
    """A prompt could not be rendered. `variables` keeps the names and hides the values, since errors get logged."""

    category = "prompt_render_error"

    def __init__(self, description: str, *, name: str, version: str, label: str, variables: Iterable[str]) -> None:
        super().__init__(f"cannot render prompt {name!r} (version {version!r}, label {label!r}): {description}")
        self.name = name
        self.version = version
        self.label = label
        self.variables = dict.fromkeys(variables, "<redacted>")
        self.description = description


class PromptGroupInvalid(PromptError):
    """A group breaks a rule of §10."""

    category = "prompt_group_invalid"
