"""Shapes as people read them: a notation like that of §5, a sample value, and the keys inside a directive."""

import json
from collections.abc import Iterator

from conformkit.runner.driver import Json
from conformkit.suites.openarmature import shapes
from conformkit.suites.openarmature.shapes import Shape

_SCALARS = {type(None): "null", bool: "<bool>", int: "<int>", float: "<number>", str: "<text>"}
_SAMPLES = {type(None): None, bool: True, int: 1, float: 1.5, str: "text"}


def outline(shape: Shape, depth: int = 1) -> str:
    """`key?` is optional. Mappings nested deeper than `depth` are shown as `{...}`."""
    match shape:
        case shapes.Scalar():
            return _SCALARS[shape.type]
        case shapes.Choice():
            return " | ".join(value if isinstance(value, str) else json.dumps(value) for value in shape.values)
        case shapes.ListOf():
            return f"[{outline(shape.item, depth)}, ...]"
        case shapes.NamedClaims():
            return "{<claim>: <value>, ...}"
        case shapes.MapOf():
            return f"{{<name>: {outline(shape.item, depth)}, ...}}"
        case shapes.At():
            return f"{{<{shape.position} directives>}}"
        case shapes.Either():
            return " | ".join(dict.fromkeys(outline(form, depth) for form in shape.forms))
        case shapes.Deferred():
            return outline(shape.resolve(), depth)
        case shapes.Tagged():
            return f"{{{shape.tag}: {' | '.join(shape.variants)}, ...}}"
        case shapes.Fields():
            return _record(shape, depth)
    return "<value>"


def _record(shape: shapes.Fields, depth: int) -> str:
    if not depth:
        return "{...}"
    keys = (f"{key}{'?' * (key not in shape.required)}: {outline(at, depth - 1)}" for key, at in shape.fields.items())
    return f"{{{', '.join(keys)}}}"


def sample(shape: Shape) -> Json:
    """A small value of the shape: of a record, its required keys, or else its first."""
    match shape:
        case shapes.Scalar():
            return _SAMPLES[shape.type] if shape.minimum is None else max(1, shape.minimum)
        case shapes.Choice():
            return shape.values[0]
        case shapes.ListOf():
            return [sample(shape.item)]
        case shapes.MapOf():
            return {"name": sample(shape.item)}
        case shapes.Either():
            return sample(shape.forms[0])
        case shapes.Tagged():
            name, variant = next(iter(shape.variants.items()))
            return {shape.tag: name, **sample(variant)}
        case shapes.Fields():
            keys = [key for key in shape.fields if key in shape.required] or list(shape.fields)[:1]
            return {key: sample(shape.fields[key]) for key in keys}
        case shapes.At() | shapes.Deferred():
            return {}
    return "value"


def inner_keys(shape: Shape) -> Iterator[tuple[tuple[str, ...], Shape]]:
    """The fixed keys and the variants inside a shape, each by its shortest path."""
    queue: list[tuple[tuple[str, ...], Shape]] = [((), shape)]
    seen: set[int] = set()
    for path, outer in queue:
        if id(outer) not in seen:
            seen.add(id(outer))
            for key, inner in _parts(outer):
                queue.append(((*path, key) if key else path, inner))
                yield from queue[-1:] if key else ()


def _parts(shape: Shape) -> list[tuple[str | None, Shape]]:
    match shape:
        case shapes.ListOf() | shapes.MapOf():
            return [(None, shape.item)]
        case shapes.Either():
            return [(None, form) for form in shape.forms]
        case shapes.Deferred():
            return [(None, shape.resolve())]
        case shapes.Tagged():
            return list(shape.variants.items())
        case shapes.Fields():
            return list(shape.fields.items())
    return []
