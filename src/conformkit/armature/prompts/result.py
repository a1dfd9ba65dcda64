"""Rendered prompts, alone and in groups (prompt-management §4, §10)."""

from datetime import datetime
from typing import Any, Self

from pydantic import Field, model_validator

from conformkit.armature._records import Record
from conformkit.armature.llm.config import RuntimeConfig
from conformkit.armature.llm.messages import Message
from conformkit.armature.prompts.errors import PromptGroupInvalid
from conformkit.armature.prompts.prompt import TokenBudget


class PromptResult(Record):
    """Messages that are ready for `complete()`, with the identity of the prompt that they came from."""

    name: str
    version: str
    label: str
    template_hash: str
    rendered_hash: str
    messages: list[Message] = Field(min_length=1)
    variables: dict[str, Any]
    fetched_at: datetime
    rendered_at: datetime
    sampling: RuntimeConfig | None = None
    token_budget: TokenBudget | None = None
    observability_entities: dict[str, Any] | None = None


class PromptGroup(Record):
    """Prompts that traces show as one unit. A group runs nothing."""

    group_name: str
    members: list[PromptResult]

    @model_validator(mode="after")
    def _check(self) -> Self:
        require_two_members(self)
        return self


def require_two_members(group: PromptGroup) -> None:
    """A group has two members or more."""
    if len(group.members) < 2:
        raise PromptGroupInvalid(f"group {group.group_name!r} needs two or more members, not {len(group.members)}")
