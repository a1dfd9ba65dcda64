"""The JSON Schemas that a caller gives, for tool arguments and structured output, and the JSON that a model writes."""

import json
from collections.abc import Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NoReturn

from conformkit.armature._http import ProviderInvalidRequest, canonical_json

if TYPE_CHECKING:
    from jsonschema_rs import Validator


def require_object_schema(schema: Mapping[str, Any], place: str) -> None:
    """Refuse a schema that is not valid JSON Schema, or whose root is not an object (llm-provider §4, §5)."""
    if schema.get("type") != "object":
        raise ProviderInvalidRequest(f"{place} must have `type: object` at its root, not {schema.get('type')!r}")
    try:
        validator_of(schema)
    except ValueError as error:
        raise ProviderInvalidRequest(f"{place} is not a valid JSON Schema: {str(error).splitlines()[0]}") from error


def validator_of(schema: Mapping[str, Any]) -> "Validator":
    """The schema, compiled. One that names no `$schema` is of draft 2020-12 (llm-provider §5)."""
    return _compiled(canonical_json(schema))


def parse_strictly(text: str) -> Any:
    """JSON that a model wrote. Python's NaN and Infinity are not JSON. Raises ValueError."""
    try:
        return json.loads(text, parse_constant=_refuse_constant)
    except RecursionError as error:
        raise ValueError("it is nested too deeply") from error


@lru_cache(maxsize=256)
def _compiled(schema: str) -> "Validator":
    import jsonschema_rs

    return jsonschema_rs.validator_for(json.loads(schema), retriever=_refuse_reference)


def _refuse_reference(uri: str) -> NoReturn:
    raise LookupError(f"{uri} is outside the schema, and is not fetched")


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a JSON value")
