"""State as stores keep it: JSON data, which does not depend on the state's class and can run no code."""

from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import to_json

M = TypeVar("M", bound=BaseModel)

UNVERSIONED = "unversioned"


def schema_version(cls: type[BaseModel]) -> str:
    """The version that a class declares, or else a sentinel (pipeline-utilities §10.2)."""
    return str(getattr(cls, "schema_version", "") or UNVERSIONED)


def dump_state(state: BaseModel) -> dict[str, Any]:
    """A state as JSON data, under the names of its fields."""
    return state.model_dump(mode="json", by_alias=False, round_trip=True)


def encode(value: object) -> bytes:
    """JSON for a state, or for plain data and dataclasses that may hold models."""
    return to_json(value, by_alias=False, round_trip=True, bytes_mode="base64")


def restore_state(cls: type[M], stored: object) -> M:
    """Validate as JSON, so that dates, tuples and the like come back as they went in, under strict models too."""
    if isinstance(stored, cls):
        return stored
    return cls.model_validate_json(encode(stored), by_alias=False, by_name=True)


def describe(error: Exception) -> str:
    """One line on what is wrong, with the path of each invalid field."""
    if not isinstance(error, ValidationError):
        return str(error) or repr(error)
    problems = [(".".join(map(str, each["loc"])), each["msg"]) for each in error.errors()]
    return "; ".join(f"{path}: {message}" if path else message for path, message in problems[:5])
