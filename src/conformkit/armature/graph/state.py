"""Typed state, and the merge of an update into it (graph-engine §2)."""

import inspect
import reprlib
from collections.abc import Iterable, Mapping
from functools import reduce
from types import NoneType, UnionType
from typing import Annotated, Any, ClassVar, Generic, TypeVar, Union, get_args, get_origin

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError
from pydantic.fields import FieldInfo

from conformkit.armature._stored import describe, encode
from conformkit.armature.graph.errors import CompileError, GraphError, ReducerError, StateValidationError
from conformkit.armature.graph.reducers import InTurn, Reducer, last_write_wins


class State(BaseModel):
    """The base of a graph's state: frozen, closed to unknown fields, and safe to store as JSON."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", ser_json_inf_nan="constants", ser_json_bytes="base64", val_json_bytes="base64"
    )

    schema_version: ClassVar[str] = ""
    """What migrations know this class by (pipeline-utilities §10.12). Without one, it is stored as `unversioned`."""


S = TypeVar("S", bound=BaseModel)


class Schema(Generic[S]):
    """A state class, with what a merge needs to know about each field worked out once."""

    def __init__(self, cls: type[S]) -> None:
        cls.model_rebuild()
        self.cls = cls
        self.fields = cls.model_fields
        self.reducers = {name: _declared_reducer(cls, name, field) for name, field in self.fields.items()}
        decorators = cls.__pydantic_decorators__
        self._validates_whole = bool(decorators.model_validators or decorators.root_validators)
        watched = {name for each in decorators.field_validators.values() for name in each.info.fields}
        unwatched = (
            () if self._validates_whole or decorators.validators or "*" in watched else self.fields.keys() - watched
        )
        self._itemwise = {
            name: kind for name in unwatched if (kind := _itemwise(self.fields[name], self.reducers[name]))
        }
        self._adapters: dict[str, TypeAdapter[tuple[Any]]] = {}

    def require(self, names: Iterable[str | None], user: str) -> None:
        """Refuse, at compile time, a reference to a field that is not declared."""
        for name in names:
            if name is not None and name not in self.fields:
                message = (
                    f"{user} names {name!r}, which is not a field of {self.cls.__name__} ({', '.join(self.fields)})"
                )
                raise CompileError("mapping_references_undeclared_field", message)

    def build(self, values: Mapping[str, Any], node_name: str | None = None) -> S:
        """A graph's first state: these values, and the defaults."""
        try:
            return self._validate(self.cls, values)
        except ValidationError as error:
            raise _invalid(f"the initial {self.cls.__name__}", error, node_name, None) from error

    def admit(self, initial: S | Mapping[str, Any] | None) -> S:
        """The state that a caller gave, as an instance, as its fields' values, or not at all."""
        if initial is None or isinstance(initial, Mapping):
            return self.build(initial or {})
        self.check(initial, "initial")
        return initial

    def check(self, state: S, boundary: str) -> None:
        """Validate a whole state, at the entry or the exit of an invocation."""
        if not isinstance(state, self.cls):
            message = f"the {boundary} state must be a {self.cls.__name__}, not {type(state).__name__}"
            raise StateValidationError(message, [], None, state)
        try:
            self._validate(type(state), _values(state))
        except ValidationError as error:
            raise _invalid(f"the {boundary} state", error, None, state) from error

    def merge(self, state: S, update: Mapping[str, Any], node_name: str | None) -> S:
        """The state after an update. It shares the untouched fields, and only what is new gets validated."""
        if type(update) is not dict and not isinstance(update, Mapping):
            message = f"node {node_name!r} must return a mapping of fields to values, not {reprlib.repr(update)}"
            raise StateValidationError(message, [], node_name, state)
        changes, fresh = {}, []
        for name, value in update.items():
            if type(value) is self._itemwise.get(name):
                changes[name] = value
                fresh.append(name)
            else:
                changes[name] = self._reduce(state, name, value, node_name)
        try:
            merged = self.overlay(state, changes)
        except ValidationError as error:
            raise _invalid(f"the update of node {node_name!r}", error, node_name, state) from error
        if not fresh:
            return merged
        reduced = {name: self._reduce(state, name, getattr(merged, name), node_name) for name in fresh}
        return merged.model_copy(update=reduced)

    def preview(self, state: S, update: Mapping[str, Any], node_name: str) -> tuple[GraphError | None, S | None]:
        """The error or the state that a merge would give, for the event of an update that is not merged by itself."""
        try:
            return None, self.merge(state, update, node_name)
        except GraphError as error:
            return error, None

    def overlay(self, state: S, values: Mapping[str, Any]) -> S:
        """The state with these fields overwritten, past their reducers. Raises Pydantic's `ValidationError`."""
        if not values:
            return state
        if self._validates_whole:
            return self._validate(type(state), {**_values(state), **values})
        changed = state.model_copy()
        if len(held := vars(changed)) != len(self.fields):  # What a `cached_property` computed is of the old state.
            for name in held.keys() - type(state).model_fields.keys():
                del held[name]
        assign = changed.__pydantic_validator__.validate_assignment
        for name, value in values.items():
            assign(changed, name, value)
        return changed

    def revive(self, name: str, stored: Any) -> Any:
        """A field's value from its JSON data. What does not fit, as a degraded result need not, stays as it is."""
        if not _is_json(stored):  # It was kept in memory, as it was made.
            return stored
        if name not in self._adapters:
            # The tuple lets a configuration apply even when the field's type is a model.
            boxed: Any = tuple.__class_getitem__(self.fields[name].annotation)
            self._adapters[name] = TypeAdapter(boxed, config=self.cls.model_config)
        try:
            return self._adapters[name].validate_json(encode([stored]), by_alias=False, by_name=True)[0]
        except ValidationError:
            return stored

    def _reduce(self, state: S, name: str, update: Any, node_name: str | None) -> Any:
        reducer = self.reducers.get(name)
        if reducer is last_write_wins:
            return update
        if reducer is None:
            message = f"the update of node {node_name!r} sets {name!r}, which is not a field of {self.cls.__name__}"
            raise StateValidationError(message, [name], node_name, state)
        try:
            return reduce(reducer.reduce, update.updates if type(update) is InTurn else (update,), getattr(state, name))
        except Exception as error:
            raise ReducerError(name, reducer.name, node_name, error, state) from error

    @staticmethod
    def _validate(cls: type[S], values: Mapping[str, Any]) -> S:
        state: S = cls.__pydantic_validator__.validate_python(values, by_name=True)
        return state


def plain_type(annotation: Any) -> Any:
    """A type without its `Annotated` metadata, and without `| None`."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return plain_type(arguments[0])
    if origin in (Union, UnionType) and len(rest := [each for each in arguments if each is not NoneType]) == 1:
        return plain_type(rest[0])
    return annotation


def list_depth(annotation: Any) -> int:
    """0 for `int`, 1 for `list` or `list[int]`, 2 for `list[list[int]]`."""
    plain = plain_type(annotation)
    if (get_origin(plain) or plain) is not list:
        return 0
    return 1 + max(map(list_depth, get_args(plain)), default=0)


def _is_json(value: Any) -> bool:
    if type(value) is dict:
        return all(type(key) is str and _is_json(item) for key, item in value.items())
    return all(map(_is_json, value)) if type(value) is list else type(value) in (str, int, float, bool, NoneType)


def _values(state: BaseModel) -> dict[str, Any]:
    fields = type(state).model_fields
    return {name: value for name, value in vars(state).items() if name in fields}


def _declared_reducer(cls: type[BaseModel], name: str, field: FieldInfo) -> Reducer:
    declared = [each for each in field.metadata if isinstance(each, Reducer) or inspect.isroutine(each)]
    reducers = [each if isinstance(each, Reducer) else Reducer(each.__name__, each) for each in declared]
    if len(reducers) > 1:
        names = " and ".join(reducer.name for reducer in reducers)
        raise CompileError("conflicting_reducers", f"field {name!r} of {cls.__name__} declares {names}; keep one")
    return reducers[0] if reducers else last_write_wins


def _itemwise(field: FieldInfo, reducer: Reducer) -> type | None:
    """The field's container type, if valid items always make a valid whole: no constraint looks at all of it."""
    container = get_origin(field.annotation) or field.annotation
    unconstrained = container is reducer.itemwise and field.metadata == [reducer]
    return reducer.itemwise if unconstrained else None


def _invalid(subject: str, error: ValidationError, node_name: str | None, state: Any) -> StateValidationError:
    fields = list(dict.fromkeys(str(each["loc"][0]) for each in error.errors() if each["loc"]))
    return StateValidationError(f"{subject} is invalid: {describe(error)}", fields, node_name, state)
