"""Structured output: the schema that a call asks for, and holding the answer to it (llm-provider §5, §7)."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, Self, TypeAlias

from pydantic import BaseModel, ValidationError

from conformkit.armature._http import ProviderError, ProviderInvalidRequest
from conformkit.armature.llm.response import FinishReason, Response, Usage
from conformkit.armature.llm.schemas import parse_strictly, require_object_schema
from conformkit.armature.llm.violations import Violation, violations

StructuredOutputPath: TypeAlias = Literal["native", "native_unenforced", "tool_coercion", "prompt_augmentation"]
"""How a request carried its schema (graph-engine §6). Only `native` constrains the model's decoding."""


class StructuredOutputInvalid(ProviderError):
    """The answer is not JSON that fits `response_schema`.

    `error_message` lists every violation with its place, such as `#/rows/2/name`. `finish_reason` tells whether the
    answer was cut short or refused.
    """

    category = "structured_output_invalid"

    def __init__(
        self,
        error_message: str,
        *,
        response_schema: Mapping[str, Any] | None = None,
        output_content: str = "",
        finish_reason: FinishReason | None = None,
        usage: Usage | None = None,
        response_id: str | None = None,
        response_model: str | None = None,
    ) -> None:
        super().__init__(error_message)
        self.error_message = error_message
        self.response_schema = response_schema
        self.output_content = output_content
        self.finish_reason = finish_reason
        self.usage = usage
        self.response_id = response_id
        self.response_model = response_model


@dataclass(frozen=True, slots=True)
class OutputSchema:
    """A call's `response_schema`, with the Pydantic model that it came from, if any."""

    json: Mapping[str, Any]
    model: type[BaseModel] | None = None

    @classmethod
    def of(cls, given: object) -> Self:
        """Check what a caller passed as `response_schema`."""
        if isinstance(given, type) and issubclass(given, BaseModel):
            schema = cls(_schema_of(given), given)
        elif isinstance(given, Mapping):
            schema = cls(dict(given))
        else:
            raise ProviderInvalidRequest(f"response_schema must be a JSON Schema or a Pydantic model, not {given!r}")
        require_object_schema(schema.json, "response_schema")
        return schema

    def parse(self, text: str) -> Any:
        """The value that `text` holds. Raises ValueError, in words that a model can act on."""
        try:
            value = parse_strictly(text)
        except ValueError as error:
            raise ValueError(f"the output is not JSON: {error}") from error
        if found := violations(self.json, value):
            raise ValueError(_misfit(found))
        try:
            return self.model.model_validate_json(text) if self.model else value
        except ValidationError as error:
            raise ValueError(_misfit([Violation(each["loc"], each["msg"]) for each in error.errors()])) from error


def with_parsed(response: Response, schema: OutputSchema | None) -> Response:
    """The response with its structured answer. A reply that calls tools has none (§6)."""
    if schema is None or response.finish_reason == "tool_calls" or response.message.tool_calls:
        return response
    try:
        return response.model_copy(update={"parsed": schema.parse(response.message.text)})
    except ValueError as error:
        raise StructuredOutputInvalid(
            str(error),
            response_schema=schema.json,
            output_content=response.message.text,
            finish_reason=response.finish_reason,
            usage=response.usage,
            response_id=response.response_id,
            response_model=response.response_model,
        ) from error


def is_json_object(text: str) -> bool:
    """Whether `text` is the least that constrained decoding promises."""
    try:
        return isinstance(parse_strictly(text), dict)
    except ValueError:
        return False


def _misfit(found: list[Violation]) -> str:
    return f"the output does not fit the schema: {'; '.join(map(str, found))}"


def _schema_of(model: type[BaseModel]) -> dict[str, Any]:
    """A model's schema, with the root spelled out where a recursive model leaves only a reference."""
    schema = model.model_json_schema()
    if reference := schema.pop("$ref", None):
        schema |= schema["$defs"][reference.rpartition("/")[2]]
    return schema
