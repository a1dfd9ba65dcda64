"""A fixture's state schema, as a state class of the implementation (§5.2)."""

import warnings
from operator import itemgetter
from typing import Annotated, Any, ClassVar

import msgspec
from msgspec import UNSET

from conformkit.suites.openarmature.areas.graphs.directives import (
    PRIMITIVES,
    Field,
    FieldType,
    Reducer,
    StateSchema,
    parse_type,
)
from conformkit.suites.openarmature.player.binding import Binding

_MAX_CACHED = 1024
_classes: dict[tuple[Any, ...], Any] = {}


def state_class(schema: StateSchema, api: Binding) -> Any:
    """Making a Pydantic model is slow and many fixtures share a schema, so equal schemas share a class."""
    fields = {name: _reducers(field, api) for name, field in schema.fields.items()}
    key = (api.graph.State, msgspec.json.encode(schema), *(reducer for each in fields.values() for reducer in each))
    if key not in _classes:
        if len(_classes) >= _MAX_CACHED:
            _classes.clear()
        _classes[key] = _make_class(schema, fields, api)
    return _classes[key]


def _make_class(schema: StateSchema, reducers: dict[str, list[Any]], api: Binding) -> Any:
    annotations = {name: _annotation(field, reducers[name], api) for name, field in schema.fields.items()}
    namespace = {name: field.default for name, field in schema.fields.items() if field.default is not UNSET}
    if schema.schema_version is not None:
        annotations["schema_version"], namespace["schema_version"] = ClassVar[str], schema.schema_version
    with warnings.catch_warnings(action="ignore"):  # Pydantic warns of a field that is named like one of its methods.
        return type("FixtureState", (api.graph.State,), {"__annotations__": annotations, **namespace})


def _annotation(field: Field, reducers: list[Any], api: Binding) -> Any:
    annotation = _python_type(parse_type(field.type), api)
    if field.default is None:
        annotation |= None
    return Annotated[annotation, *reducers] if reducers else annotation


def _python_type(declared: FieldType, api: Binding) -> Any:
    from pydantic import Strict

    if (primitive := PRIMITIVES.get(declared.name, Any)) is not Any:
        return Annotated[primitive, Strict()]  # Pydantic would otherwise take `"5"` or `true` for an `int`.
    container: Any = {"list": list, "dict": dict}.get(declared.name)
    if container is None:
        return api.chat.ChatMessage if declared.name == "ChatMessage" else Any
    return container[*(_python_type(each, api) for each in declared.arguments)] if declared.arguments else container


def _reducers(field: Field, api: Binding) -> list[Any]:
    return [_reducer(each, api) for each in (field.reducer, field.alt_reducer) if each is not None]


def _reducer(declared: Reducer, api: Binding) -> Any:
    if isinstance(declared, str):
        return getattr(api.graph, declared)
    if declared.bounded_append:
        return api.graph.bounded_append(declared.bounded_append.max_len)
    name = "dedupe_append" if declared.dedupe_append else "merge_by_key"
    key = getattr(declared, name).key
    return getattr(api.graph, name)(key=None if key is None else itemgetter(key))
