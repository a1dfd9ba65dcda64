"""What a program may rely on: public signatures, members and base classes, flags, and the fields of reports.

`python -m tools.surface > tests/released_surface.txt` records it at a release, and a test holds later code to that.
Each line is one name, and then after a tab the words that describe it.
"""

import enum
import inspect
import json
from collections.abc import Iterator, Mapping, Sequence
from importlib import import_module
from pathlib import Path

import click
from click.testing import CliRunner
from pydantic import BaseModel

from conformkit.cli import main

PUBLIC_NAMES = Path(__file__).parents[1] / "tests" / "public_names.txt"
_SPECIAL = {"__call__", "__enter__", "__aenter__", "__iter__", "__aiter__"}
_KINDS = {inspect.Parameter.VAR_POSITIONAL: "*", inspect.Parameter.VAR_KEYWORD: "**"}
_SCHEMAS = ("report", "lint", "audit", "protocol")


def public_names() -> dict[str, list[str]]:
    """The names of each public module."""
    return {module: names for module, *names in map(str.split, PUBLIC_NAMES.read_text().split("\n\n"))}


def surface() -> dict[str, list[str]]:
    """Each name of the running code, with its words."""
    found = dict(_commands(main, "conformkit")) | dict(_fields())
    for module, names in public_names().items():
        for name in names:
            found |= _described(f"{module}.{name}", getattr(import_module(module), name))
    return found


def breaks(released: Mapping[str, Sequence[str]], current: Mapping[str, Sequence[str]]) -> Iterator[str]:
    """Each way in which a program written against the release would stop working."""
    for name, old in released.items():
        if name not in current:
            yield f"{name} is gone"
        elif name.endswith("()"):
            yield from (f"{name}: {change}" for change in _signature_breaks(old, current[name]))
        else:
            yield from (f"{name} has lost {word}" for word in old if word not in current[name])


def _signature_breaks(old: Sequence[str], new: Sequence[str]) -> Iterator[str]:
    """A parameter is `name`, `name=default`, `*name` or `**name`. Those after `|` go by keyword only."""
    if ("async" in old) != ("async" in new):
        yield "it has changed between async and not"
    was, now = ({word.partition("=")[0]: word for word in words if word not in ("async", "|")} for words in (old, new))
    for name, word in was.items():
        if name not in now:
            yield f"{name} is gone"
        elif "=" in word and now[name] != word:
            yield f"{word} is now {now[name]}"
    yield from (f"{name} is now required" for name, word in now.items() if name not in was and word.isidentifier())
    before, after = ([word.partition("=")[0] for word in words[: words.index("|")]] for words in (old, new))
    if after[: len(before)] != before:
        yield "its positional parameters have moved"


def _described(name: str, value: object) -> Iterator[tuple[str, list[str]]]:
    if not inspect.isclass(value):
        yield (f"{name}()", _signature(value)) if inspect.isroutine(value) else (name, [])
        return
    if issubclass(value, BaseModel):
        value.model_rebuild()  # A model whose building is deferred has no signature yet.
    own = [base for base in value.__mro__ if base.__module__.startswith("conformkit")]
    fields = (field for base in own for field in inspect.get_annotations(base))
    members = [
        each for each in dict.fromkeys((*fields, *(each for base in own for each in vars(base)))) if _is_public(each)
    ]
    bases = [
        base.__name__ for base in value.__mro__[1:-1] if issubclass(base, BaseException) and base.__name__[0] != "_"
    ]
    methods = [
        each for each in members if inspect.isroutine(getattr(value, each, None)) and callable(getattr(value, each))
    ]
    yield name, [*(f"({base})" for base in bases), *sorted(set(members) - set(methods))]
    if not issubclass(value, enum.Enum) and not getattr(value, "_is_protocol", False) and (words := _signature(value)):
        yield f"{name}()", words
    yield from ((f"{name}.{each}()", _signature(getattr(value, each))) for each in methods)


def _is_public(member: str) -> bool:
    return member in _SPECIAL or not member.startswith(("_", "model_"))


def _signature(function: object) -> list[str]:
    try:
        parameters = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    except ValueError:  # A class that is built by a function in C, as a plain exception is.
        return []
    by_keyword = [each for each in parameters if each.kind in (each.KEYWORD_ONLY, each.VAR_KEYWORD)]
    words = [*(_word(each) for each in parameters if each not in by_keyword), "|", *map(_word, by_keyword)]
    return [*words, "async"] if inspect.iscoroutinefunction(function) else words


def _word(parameter: inspect.Parameter) -> str:
    if parameter.kind in _KINDS:
        return _KINDS[parameter.kind]
    if parameter.default is parameter.empty:
        return parameter.name
    is_literal = parameter.default is None or type(parameter.default) in (bool, int, float, str)
    return f"{parameter.name}={repr(parameter.default).replace(' ', '_') if is_literal else '...'}"


def _commands(command: click.Command, name: str) -> Iterator[tuple[str, list[str]]]:
    flags = (
        flag for each in command.params if isinstance(each, click.Option) for flag in each.opts + each.secondary_opts
    )
    choices = (f"{each.opts[-1]}={choice}" for each in command.params for choice in getattr(each.type, "choices", ()))
    yield name, [*flags, *choices]
    if isinstance(command, click.Group):
        context = click.Context(command)
        for each in command.list_commands(context):
            yield from _commands(command.get_command(context, each), f"{name} {each}")


def _fields() -> Iterator[tuple[str, list[str]]]:
    for name in _SCHEMAS:
        for kind, schema in json.loads(CliRunner().invoke(main, ["schema", name]).stdout)["$defs"].items():
            yield f"{name} schema: {kind}", list(schema.get("properties") or schema.get("enum", ()))


def read_record(text: str) -> dict[str, list[str]]:
    return {name: words.split() for name, _, words in (line.partition("\t") for line in text.splitlines())}


if __name__ == "__main__":
    print("\n".join(f"{name}\t{' '.join(words)}".rstrip() for name, words in surface().items()))
