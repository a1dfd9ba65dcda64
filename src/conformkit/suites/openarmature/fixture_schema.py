"""A JSON Schema of a fixture, derived from the vocabulary. It gives editors completion and catches misspelt keys."""

from typing import Any, TypeAlias

from conformkit.suites.openarmature import shapes
from conformkit.suites.openarmature.directives import Entry, Input, Steps
from conformkit.suites.openarmature.extensions import extended_vocabulary
from conformkit.suites.openarmature.inputs.graphs import Edge
from conformkit.suites.openarmature.judge.assertion import LABEL
from conformkit.suites.openarmature.scenario import CASE, EXPECTED, FAN_OUT, SPEC_VERSION
from conformkit.suites.openarmature.shapes import Shape, shape_of
from conformkit.suites.openarmature.vocabulary import Vocabulary

Schema: TypeAlias = dict[str, Any]

_TYPES = {type(None): "null", bool: "boolean", int: "integer", float: "number", str: "string"}
_WITHDRAWN = {"deprecated": True, "description": "The public corpus has this key, and an erratum removes it there."}


def fixture_schema() -> Schema:
    """It checks keys and types. Homes, and rules that span several keys, are left to `lint`."""
    return _Writer(extended_vocabulary(())).write()


class _Writer:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._definitions: dict[str, Schema] = {}
        self._names: dict[Shape, str] = {}

    def write(self) -> Schema:
        positions = dict.fromkeys(position for entry in self._vocabulary for position in entry.positions)
        self._definitions |= {position: self._position(position) for position in positions}
        self._definitions[FAN_OUT]["properties"]["mapping"] = _WITHDRAWN
        self._definitions[self._names[shape_of(Edge)]]["properties"]["when"] = _WITHDRAWN
        self._admit_labels()
        case = self._definitions[CASE]
        cases = {"type": "array", "minItems": 1, "items": _ref(CASE), "description": "Independent cases (§4.2)."}
        return {
            "title": f"OpenArmature conformance fixture, v{SPEC_VERSION}",
            **case,
            "properties": {"cases": cases, **case["properties"]},
            "$defs": self._definitions,
        }

    def _position(self, position: str) -> Schema:
        meanings: dict[str, list[Entry]] = {}
        for entry in self._vocabulary:
            if position in entry.positions and entry.name != LABEL:
                meanings.setdefault(entry.name, []).append(entry)
        return _closed({name: self._directive(entries) for name, entries in meanings.items()})

    def _directive(self, entries: list[Entry]) -> Schema:
        forms = _any_of([self._schema(entry.shape, entry.name) for entry in entries])
        return {"description": " Or: ".join(dict.fromkeys(entry.help for entry in entries)), **forms}

    def _admit_labels(self) -> None:
        """`expected` takes the author's labels only in a case whose steps can bind one."""
        entries = list(self._vocabulary)
        binding = {at for each in entries if isinstance(each, Input) and each.binds_label for at in each.positions}
        steps = [each.name for each in entries if isinstance(each, Steps) and each.kind in binding]
        labelled = _any_of([self._schema(each.shape, "label") for each in entries if each.name == LABEL])
        known = dict.fromkeys(self._definitions[EXPECTED]["properties"], True)
        self._definitions[EXPECTED]["additionalProperties"] = labelled
        self._definitions["unlabelled"] = {"properties": {"expected": _closed(known)}}
        self._definitions[CASE] |= {"if": _any_of([{"required": [name]} for name in steps]), "else": _ref("unlabelled")}
        for position in {at for each in entries if each.shape == shapes.At(EXPECTED) for at in each.positions} - {CASE}:
            self._definitions[position] |= _ref("unlabelled")

    def _schema(self, shape: Shape, key: str) -> Schema:
        match shape:
            case shapes.Scalar():
                bounds = {"minimum": shape.minimum, "maximum": shape.maximum}
                return {"type": _TYPES[shape.type]} | {word: at for word, at in bounds.items() if at is not None}
            case shapes.Choice():
                return {"enum": list(shape.values)}
            case shapes.ListOf():
                return {"type": "array", "items": self._schema(shape.item, key)}
            case shapes.MapOf():
                return {"type": "object", "additionalProperties": self._schema(shape.item, key)}
            case shapes.At():
                return _ref(shape.position)
            case shapes.Either():
                return _any_of([self._schema(form, key) for form in shape.forms])
            case shapes.Deferred():
                return self._schema(shape.resolve(), key)
            case shapes.Fields() | shapes.Tagged():
                return self._named(shape, key)
        return {}

    def _named(self, shape: shapes.Fields | shapes.Tagged, key: str) -> Schema:
        """A record is written once, since it may contain itself."""
        if shape not in self._names:
            name = self._names[shape] = f"{key}-{len(self._names)}"
            self._definitions[name] = self._record(shape) if isinstance(shape, shapes.Fields) else self._tagged(shape)
        return _ref(self._names[shape])

    def _record(self, shape: shapes.Fields, **fixed: Schema) -> Schema:
        record = _closed(fixed | {key: self._schema(inner, key) for key, inner in shape.fields.items()})
        required = [*fixed, *sorted(shape.required)]
        return record | {"required": required} if required else record

    def _tagged(self, shape: shapes.Tagged) -> Schema:
        forms = [self._record(fields, **{shape.tag: {"const": name}}) for name, fields in shape.variants.items()]
        if shape.shorthand:
            variants = {name: self._named(fields, name) for name, fields in shape.variants.items()}
            forms.append(_closed(variants) | {"minProperties": 1, "maxProperties": 1})
        return _any_of(forms)


def _closed(properties: Schema) -> Schema:
    return {"type": "object", "properties": properties, "additionalProperties": False}


def _any_of(forms: list[Schema]) -> Schema:
    return forms[0] if len(forms) == 1 else {"anyOf": forms}


def _ref(name: str) -> Schema:
    return {"$ref": f"#/$defs/{name}"}
