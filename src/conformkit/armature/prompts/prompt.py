"""Unrendered prompts and their parts (prompt-management §3)."""

import logging
from datetime import UTC, datetime
from typing import Annotated, Any, Literal, Self, TypeAlias

from pydantic import ConfigDict, Field, ValidationError, ValidationInfo, field_validator, model_validator

from conformkit.armature._records import Record
from conformkit.armature.llm.config import RuntimeConfig
from conformkit.armature.llm.messages import ImageSourceInline, ImageSourceURL
from conformkit.armature.prompts.hashing import content_hash

_log = logging.getLogger(__name__)

DEFAULT_LABEL = "production"

_Bound: TypeAlias = Annotated[int, Field(ge=0)]


class TokenBudget(Record):
    """Advisory ceilings, which observers compare with a call's usage. Unknown keys are dropped (§5)."""

    model_config = ConfigDict(extra="ignore")

    input_max_tokens: _Bound | None = None
    total_max_tokens: _Bound | None = None


class TextBlockTemplate(Record):
    """A block whose text is a template."""

    type: Literal["text"] = "text"
    text: str


class ImageBlockTemplate(Record):
    """An image whose URL is a template, or whose inline data and media type are."""

    type: Literal["image"] = "image"
    source: ImageSourceURL | ImageSourceInline
    media_type: str | None = None
    detail: Literal["auto", "low", "high"] | None = None


BlockTemplate: TypeAlias = TextBlockTemplate | ImageBlockTemplate


class ContentSegment(Record):
    """The template of one message."""

    role: Literal["system", "user", "assistant"]
    content: str | list[BlockTemplate]


class PlaceholderSegment(Record):
    """A slot that the caller fills with a list of messages."""

    placeholder: str


ChatSegment: TypeAlias = ContentSegment | PlaceholderSegment


class _PromptBase(Record):
    name: str
    label: str = DEFAULT_LABEL
    version: str = ""
    template_hash: str = ""
    fetched_at: datetime = Field(default_factory=lambda: datetime.now(UTC))
    sampling: RuntimeConfig | None = None
    token_budget: TokenBudget | None = None
    observability_entities: dict[str, Any] | None = None
    metadata: dict[str, Any] | None = None

    @field_validator("token_budget", mode="before")
    @classmethod
    def _drop_malformed_budget(cls, budget: object, info: ValidationInfo) -> TokenBudget | None:
        """§5: a budget is advisory, so a malformed one must not break the call, whichever backend read it."""
        try:
            return None if budget is None else TokenBudget.model_validate(budget)
        except ValidationError as error:
            _log.warning("ignoring the malformed token_budget of prompt %r: %s", info.data.get("name"), error)
            return None

    def _identified_by(self, content: str | list[ChatSegment]) -> Self:
        """Derive from the content whichever of the hash and the version was not given."""
        template_hash = self.template_hash or content_hash(content)
        # The model is frozen to its users, but it is still being built here.
        vars(self).update(template_hash=template_hash, version=self.version or template_hash.rpartition(":")[2][:16])
        return self


class TextPrompt(_PromptBase):
    """One template, which renders to one user message."""

    template: str

    @model_validator(mode="after")
    def _identify(self) -> Self:
        return self._identified_by(self.template)


class ChatPrompt(_PromptBase):
    """Segments, which render to a conversation. The rules of §11 are enforced when it is rendered."""

    chat_template: list[ChatSegment]

    @model_validator(mode="after")
    def _identify(self) -> Self:
        return self._identified_by(self.chat_template)


Prompt: TypeAlias = TextPrompt | ChatPrompt
