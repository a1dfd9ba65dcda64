"""JSON Schema checks, for tool arguments and structured output."""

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
        _validator(canonical_json(schema))
    except ValueError as error:
        raise ProviderInvalidRequest(f"{place} is not a valid JSON Schema: {str(error).splitlines()[0]}") from error


def violations(schema: Mapping[str, Any], value: Any) -> list[str]:
    """Each way in which `value` breaks `schema`, with its place."""
    try:
        errors = list(_validator(canonical_json(schema)).iter_errors(value))
    except ValueError as error:
        return [str(error)]
    return [f"{error.message} (at /{'/'.join(map(str, error.instance_path))})" for error in errors]


def parse_strictly(text: str) -> Any:
    """JSON that a model wrote. Python's NaN and Infinity are not JSON. Raises ValueError."""
    try:
        return json.loads(text, parse_constant=_refuse_constant)
    except RecursionError as error:
        raise ValueError("it is nested too deeply") from error


@lru_cache(maxsize=256)
def _validator(schema: str) -> "Validator":
    import jsonschema_rs

    return jsonschema_rs.validator_for(json.loads(schema), retriever=_refuse_reference)


def _refuse_reference(uri: str) -> NoReturn:
    raise LookupError(f"{uri} is outside the schema, and is not fetched")


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a JSON value")
