"""The sampling parameters of one call (llm-provider §6)."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import Field, model_validator

from conformkit.armature.llm.messages import Record


class RuntimeConfig(Record):
    """Sampling parameters. A field left None is not sent.

    `extras` reach the request body untouched. A keyword that is not declared here lands there too, so
    `RuntimeConfig(top_k=40)` is `RuntimeConfig(extras={"top_k": 40})`.
    """

    temperature: float | None = None
    max_tokens: int | None = None
    top_p: float | None = None
    seed: int | None = None
    frequency_penalty: float | None = None
    presence_penalty: float | None = None
    stop_sequences: list[str] | None = None
    extras: dict[str, Any] = Field(default_factory=dict)

    @model_validator(mode="before")
    @classmethod
    def _gather_extras(cls, fields: object) -> object:
        if not isinstance(fields, Mapping) or not isinstance(extras := fields.get("extras", {}), Mapping):
            return fields
        declared = {name: value for name, value in fields.items() if name in cls.model_fields}
        undeclared = {name: value for name, value in fields.items() if name not in declared}
        return {**declared, "extras": {**undeclared, **extras}}

    def declared(self) -> dict[str, Any]:
        """The declared fields that are set."""
        return self.model_dump(exclude={"extras"}, exclude_none=True)

    def overridden_by(self, override: "RuntimeConfig") -> Self:
        """A copy in which whatever `override` sets replaces this one's value, key by key (§7.1)."""
        extras = {name: value for name, value in override.extras.items() if value is not None}
        return self.model_copy(update={**override.declared(), "extras": self.extras | extras})
