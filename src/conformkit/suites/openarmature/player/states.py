"""A Plan's state schema, as a state class of the implementation."""

import warnings
from operator import itemgetter
from typing import Annotated, Any, ClassVar

import msgspec
from msgspec import UNSET

from conformkit.suites.openarmature.plan.graphs import FieldType, Reducer, State, StateField
from conformkit.suites.openarmature.player.binding import Binding

_PRIMITIVES = {"string": str, "int": int, "float": float, "bool": bool}
_MAX_CACHED = 1024
_classes: dict[tuple[Any, ...], Any] = {}


def state_class(schema: State, api: Binding) -> Any:
    """Making a Pydantic model is slow and many fixtures share a schema, so equal schemas share a class."""
    fields = {name: [_reducer(each, api) for each in field.reducers] for name, field in schema.fields.items()}
    key = (api.graph.State, msgspec.json.encode(schema), *(reducer for each in fields.values() for reducer in each))
    if key not in _classes:
        if len(_classes) >= _MAX_CACHED:
            _classes.clear()
        _classes[key] = _make_class(schema, fields, api)
    return _classes[key]


def _make_class(schema: State, reducers: dict[str, list[Any]], api: Binding) -> Any:
    annotations = {name: _annotation(field, reducers[name], api) for name, field in schema.fields.items()}
    namespace = {name: field.default for name, field in schema.fields.items() if field.default is not UNSET}
    if schema.schema_version is not None:
        annotations["schema_version"], namespace["schema_version"] = ClassVar[str], schema.schema_version
    with warnings.catch_warnings(action="ignore"):  # Pydantic warns of a field that is named like one of its methods.
        return type("FixtureState", (api.graph.State,), {"__annotations__": annotations, **namespace})


def _annotation(field: StateField, reducers: list[Any], api: Binding) -> Any:
    annotation = _python_type(field.type, api)
    if field.default is None:
        annotation |= None
    return Annotated[annotation, *reducers] if reducers else annotation


def _python_type(declared: FieldType, api: Binding) -> Any:
    from pydantic import Strict

    if declared.name in _PRIMITIVES:
        return Annotated[_PRIMITIVES[declared.name], Strict()]  # Or Pydantic would take `"5"` or `true` for an `int`.
    container: Any = {"list": list, "dict": dict}.get(declared.name)
    if container is None:
        return api.chat.ChatMessage if declared.name == "chat_message" else Any
    return container[*(_python_type(each, api) for each in declared.arguments)] if declared.arguments else container


def _reducer(declared: Reducer, api: Binding) -> Any:
    reducer = getattr(api.graph, declared.name)
    if declared.name in ("dedupe_append", "merge_by_key"):
        return reducer(key=None if declared.key is None else itemgetter(declared.key))
    return reducer if declared.max_len is None else reducer(declared.max_len)
