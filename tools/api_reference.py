"""docs/api/, from the docstrings of the public names."""

from collections.abc import Iterator
from pathlib import Path

import griffe

from tools.surface import public_names

_SOURCE = Path(__file__).parents[1] / "src"
_MARK = "<!-- Written by `python -m tools.generate`, from the docstrings. -->"
_WIDTH = 116
_INDEX = f"""{_MARK}

# API reference

These modules are public, and of each the names on its page. A program written against them keeps working in later
releases. Every other module of `conformkit` may change.

| Module | For |
|---|---|
"""


def pages() -> Iterator[tuple[str, str]]:
    """The name and text of each page."""
    package = griffe.load("conformkit", search_paths=[_SOURCE], allow_inspection=False)
    modules = {path: package[path.partition(".")[2]] for path in public_names()}
    rows = (f"| [`{path}`]({_page(path)}) | {_text(each).partition(chr(10))[0]} |\n" for path, each in modules.items())
    yield "README.md", _INDEX + "".join(rows)
    for path, names in public_names().items():
        sections = (block for name in names for block in _section(name, _resolved(modules[path][name])))
        yield _page(path), "\n\n".join([_MARK, f"# `{path}`", _text(modules[path]), *filter(None, sections)]) + "\n"


def undocumented() -> list[str]:
    """The public classes, functions and methods that have no docstring."""
    package = griffe.load("conformkit", search_paths=[_SOURCE], allow_inspection=False)
    found = []
    for path, names in public_names().items():
        for each in (_resolved(package[path.partition(".")[2]][name]) for name in names):
            methods = [member for member in _members(each) if member.is_function and not _inherited_text(each, member)]
            found += [part.path for part in (each, *methods) if not part.docstring and not part.is_attribute]
    return sorted(set(found))


def _page(module: str) -> str:
    return f"{module.partition('.')[2]}.md"


def _resolved(member: griffe.Object | griffe.Alias) -> griffe.Object:
    return member.final_target if isinstance(member, griffe.Alias) else member


def _text(member: griffe.Object) -> str:
    return member.docstring.value if member.docstring else ""


def _section(name: str, member: griffe.Object) -> Iterator[str]:
    yield f"## `{name}`"
    yield _code(_outline(name, member))
    yield _text(member)
    for each in _members(member):
        if each.is_function or each.docstring:
            yield f"### `{name}.{each.name}`"
            yield _code(_outline(each.name, each))
            yield _text(each) or _inherited_text(member, each)


def _members(owner: griffe.Object) -> list[griffe.Object]:
    """A class's own public members, and those that it has from a base without a page of its own."""
    if not isinstance(owner, griffe.Class):
        return []
    public = {name for names in public_names().values() for name in names}
    classes = [*(base for base in reversed(owner.mro()) if base.name not in public), owner]
    members = {name: _resolved(each) for kind in classes for name, each in kind.members.items()}
    return [each for name, each in members.items() if name == "__call__" or not name.startswith(("_", "model_"))]


def _inherited_text(owner: griffe.Class, member: griffe.Object) -> str:
    namesakes = (_resolved(base.members[member.name]) for base in owner.mro() if member.name in base.members)
    return next(filter(None, map(_text, namesakes)), "")


def _outline(name: str, member: griffe.Object) -> str:
    if isinstance(member, griffe.Function):
        return _signature(name, member)
    if not isinstance(member, griffe.Class):
        return _attribute(name, member)
    bases = [base for base in map(str, member.bases) if not base.startswith("_")]
    fields = [_attribute(each.name, each) for each in _members(member) if each.is_attribute and _is_declared(each)]
    built_by = next((each for kind in (member, *member.mro()) if (each := kind.members.get("__init__"))), None)
    body = [*fields, *([_signature("__init__", built_by)] if built_by and built_by.lineno else [])]
    lines = (f"    {line}" for part in body for line in part.splitlines())
    return "\n".join([f"class {name}{'(' + ', '.join(bases) + ')' if bases else ''}{':' * bool(body)}", *lines])


def _is_declared(attribute: griffe.Attribute) -> bool:
    return bool(attribute.annotation) or "class-attribute" in attribute.labels


def _attribute(name: str, attribute: griffe.Attribute) -> str:
    is_shown = attribute.value is not None and attribute.labels != {"instance-attribute"}
    is_shown |= attribute.value is not None and attribute.parent.is_class and "self" not in attribute.source
    value = f" = {attribute.value}" if is_shown and len(str(attribute.value)) < _WIDTH else ""
    return f"{name}{f': {attribute.annotation}' if attribute.annotation else ''}{value}"


def _signature(name: str, function: griffe.Function) -> str:
    parameters: list[str] = []
    for each in (each for each in function.parameters if each.name not in ("self", "cls")):
        stars = {"variadic positional": "*", "variadic keyword": "**"}.get(each.kind.value, "")
        if each.kind is griffe.ParameterKind.keyword_only and not any(word.startswith("*") for word in parameters):
            parameters.append("*")
        default = f" = {each.default}" if each.default is not None and not stars else ""
        parameters.append(f"{stars}{each.name}: {each.annotation}{default}")
    head, tail = f"{'async ' * ('async' in function.labels)}def {name}(", f") -> {function.returns}"
    if len(line := head + ", ".join(parameters) + tail) <= _WIDTH:
        return line
    return "\n".join([head, *(f"    {each}," for each in parameters), tail])


def _code(text: str) -> str:
    return f"```pyi\n{text}\n```"
