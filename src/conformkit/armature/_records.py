"""The Pydantic bases of what goes into and comes out of a provider call."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, model_validator


class Record(BaseModel):
    """A frozen record that refuses fields that it does not declare."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class CallConfig(Record):
    """One call's parameters. `extras`, and any undeclared keyword, reach the request untouched (llm-provider §6)."""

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
        """The declared fields that the caller set."""
        return self.model_dump(exclude={"extras"}, exclude_none=True, exclude_unset=True)
