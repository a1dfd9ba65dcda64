"""The part of JSON Schema that each vendor takes. Whatever is sent, an answer is held to the caller's own schema."""

from collections.abc import Iterator, Mapping
from graphlib import CycleError, TopologicalSorter
from typing import Any, TypeAlias

from conformkit.armature._http import canonical_json
from conformkit.armature.llm.mappings.conventions import Json

Schema: TypeAlias = Mapping[str, Any]

_DEFINITIONS = ("$defs", "definitions")
_FORMATS = {"date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"}

_OUTSIDE_STRICT_MODE = {
    *("allOf", "oneOf", "not", "if", "dependentRequired", "dependentSchemas", "dependencies"),
    *("patternProperties", "propertyNames", "minProperties", "maxProperties", "unevaluatedProperties"),
    *("prefixItems", "contains", "uniqueItems", "unevaluatedItems"),
}
_GEMINI_KEYWORDS = {
    *("type", "title", "description", "default", "enum", "format", "anyOf", "nullable", "example"),
    *("properties", "required", "minProperties", "maxProperties", "propertyOrdering"),
    *("items", "minItems", "maxItems", "minLength", "maxLength", "pattern", "minimum", "maximum"),
}
_OF_NO_USE_TO_A_MODEL = {"$schema", "$id", "$comment", "discriminator"}


def fits_openai_strict_mode(schema: Schema) -> bool:
    """Whether OpenAI takes the schema with `strict: true`: all of it is typed, closed and required (§8.1.5)."""
    return "anyOf" not in schema and all(map(_is_strict, _subschemas(schema)))


def fits_gemini_parameters(schema: Schema) -> bool:
    """Whether Gemini takes the schema as a tool's `parameters`, which are a subset of OpenAPI 3.0."""
    return all(map(_is_openapi, _subschemas(schema)))


def for_anthropic(schema: Schema) -> Json | None:
    """A copy that Anthropic takes as an output format: objects are closed, and limits move into descriptions.

    None if no such copy admits the answers that the caller wants, as for a map, a tuple, an untyped value or a
    recursive schema. Closing a map, say, would let the model write only an empty one.
    """
    if all(map(_anthropic_can_express, _subschemas(schema))) and _has_plain_references(schema):
        return _closed(schema)
    return None


def _subschemas(schema: Any) -> Iterator[Any]:
    """The schema and those within it, through the keywords that some vendor knows. Any of them may be a boolean."""
    yield schema
    if isinstance(schema, Mapping):
        named = [child for key in ("properties", *_DEFINITIONS) for child in _mapping_at(schema, key).values()]
        members = [child for key in ("anyOf", "oneOf", "allOf") for child in schema.get(key, ())]
        for child in [*named, *members, *([schema["items"]] if "items" in schema else ())]:
            yield from _subschemas(child)


def _mapping_at(schema: Schema, keyword: str) -> Schema:
    """A draft that does not know a keyword lets it hold anything."""
    return value if isinstance(value := schema.get(keyword), Mapping) else {}


def _types(schema: Schema) -> list[str]:
    types = schema.get("type", [])
    return [types] if isinstance(types, str) else list(types)


def _is_strict(schema: object) -> bool:
    if not isinstance(schema, Mapping) or _OUTSIDE_STRICT_MODE & schema.keys():
        return False
    if "$ref" in schema:
        return len(schema) == 1
    if schema.get("default", ...) is None or schema.get("format", "date") not in _FORMATS:
        return False
    if "object" in _types(schema) or "properties" in schema:
        is_all_required = schema.get("properties", {}).keys() == set(schema.get("required", ()))
        return schema.get("additionalProperties") is False and is_all_required
    if "array" in _types(schema):
        return "items" in schema
    return bool(schema.keys() & {"type", "anyOf", "enum", "const"})


def _is_openapi(schema: object) -> bool:
    if not isinstance(schema, Mapping) or schema.keys() - _GEMINI_KEYWORDS:
        return False
    if schema.get("format", "date-time") != "date-time" or not all(isinstance(v, str) for v in schema.get("enum", ())):
        return False
    match schema.get("type"):
        case "object":
            properties = schema.get("properties", {})
            return bool(properties) and properties.keys() >= set(schema.get("required", ()))
        case "array":
            return "items" in schema
        case None:
            return "anyOf" in schema
    return schema["type"] in ("string", "number", "integer", "boolean")


def _anthropic_can_express(schema: object) -> bool:
    if not isinstance(schema, Mapping) or schema.keys() & {"prefixItems", "patternProperties"}:
        return False
    if ways := schema.keys() & {"$ref", "anyOf", "oneOf", "allOf"}:
        # Closing each of several schemas for one object would shut out the properties of the others.
        return len(ways) == 1 and len(schema.get("allOf", ())) < 2 and "object" not in _types(schema)
    if "object" in _types(schema):
        others = schema.get("additionalProperties", True)
        is_record = others is False or (others is True and "properties" in schema)
        return is_record and schema.get("properties", {}).keys() >= set(schema.get("required", ()))
    return "type" in schema or _has_plain_literals(schema)


def _has_plain_literals(schema: Schema) -> bool:
    literals = [*schema.get("enum", ()), *([schema["const"]] if "const" in schema else ())]
    return bool(literals) and not any(isinstance(value, Mapping | list) for value in literals)


def _has_plain_references(schema: Schema) -> bool:
    """Whether each reference names one of the root's definitions, and none leads back to itself."""
    defined = {f"#/{key}/{name}": each for key in _DEFINITIONS for name, each in _mapping_at(schema, key).items()}
    try:
        TopologicalSorter({name: _references(each) for name, each in defined.items()}).prepare()
    except CycleError:
        return False
    return _references(schema) <= defined.keys()


def _references(schema: Schema) -> set[str]:
    return {each["$ref"] for each in _subschemas(schema) if "$ref" in each}


def _closed(schema: Schema) -> Json:
    kept: Json = {}
    limits: Json = {}
    for keyword, value in schema.items():
        if keyword in ("properties", *_DEFINITIONS):
            kept[keyword] = {name: _closed(child) for name, child in _mapping_at(schema, keyword).items()}
        elif keyword in ("anyOf", "oneOf", "allOf"):
            kept["anyOf" if keyword == "oneOf" else keyword] = [_closed(member) for member in value]
        elif keyword == "items":
            kept[keyword] = _closed(value)
        elif _anthropic_takes(keyword, schema):
            kept[keyword] = value
        elif keyword not in (*_OF_NO_USE_TO_A_MODEL, "additionalProperties"):
            limits[keyword] = value
    if "object" in _types(kept):
        kept |= {"properties": kept.get("properties", {}), "additionalProperties": False}
    if limits:
        kept["description"] = f"{kept.get('description', '')}\n\nJSON Schema: {canonical_json(limits)}".lstrip()
    return kept


def _anthropic_takes(keyword: str, schema: Schema) -> bool:
    if "$ref" in schema:
        return keyword in ("$ref", "description")
    match keyword:
        case "type":
            return isinstance(schema["type"], str) or not _has_plain_literals(schema)
        case "enum" | "const":
            return _has_plain_literals(schema)
        case "format":
            return schema["format"] in (*_FORMATS, "uri")
        case "minItems":
            return schema["minItems"] in (0, 1)
    return keyword in ("title", "description", "required")
