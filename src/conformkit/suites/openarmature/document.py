"""Reading a fixture file as YAML 1.2, with a line for every value and within fixed limits.

The document is built from the parser's events, without recursion, so that the limits apply before any harm is done.
"""

import math
import re
from pathlib import Path
from typing import Any

import yaml
from msgspec import Struct

from conformkit.runner.driver import Json
from conformkit.runner.results import Category
from conformkit.suites.openarmature.problems import FixtureError, KeyPath, Problem

MAX_BYTES = 16 * 1024 * 1024
MAX_DEPTH = 100
MAX_VALUES = 1_000_000
"""Like `MAX_BYTES` and `MAX_DEPTH`, this also holds with every alias expanded."""

Parser = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_MAX_DIGITS = 1000
_CORE_TAG = "tag:yaml.org,2002:"
_TAGGED: dict[str, tuple[type, ...]] = {"int": (int,), "float": (int, float), "bool": (bool,), "null": (type(None),)}
_WORDS: dict[str, Json] = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
_NUMBER = re.compile(
    r"""(?P<decimal>[-+]?[0-9]+) | (?P<prefixed>0o[0-7]+|0x[0-9a-fA-F]+)
      | (?P<float>[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?)
      | (?P<special>[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))""",
    re.VERBOSE,
)


class Mark(Struct, gc=False):
    """Where a value is written. A mapping's entry is marked at its key."""

    line: int
    column: int
    children: "dict[str | int, Mark] | None" = None


class Document(Struct, frozen=True):
    data: Json
    root: Mark

    def locate(self, path: KeyPath) -> Mark:
        """The mark of the value at `path`, or of the nearest value around it that the file holds."""
        mark = self.root
        for key in path:
            if not mark.children or key not in mark.children:
                break
            mark = mark.children[key]
        return mark


def read_document(file: Path) -> Document:
    try:
        with file.open("rb") as stream:
            content = stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise _invalid(f"The file cannot be read: {error.strerror}.") from None
    return parse_document(content)


def parse_document(content: bytes) -> Document:
    if len(content) > MAX_BYTES:
        raise _invalid(f"The file is larger than the limit of {MAX_BYTES // 2**20} MB.")
    try:
        return _Builder().build(Parser(content))
    except yaml.MarkedYAMLError as error:
        where = error.problem_mark
        context = f" ({error.context} from line {error.context_mark.line + 1})" if error.context_mark else ""
        mark = Mark(where.line + 1, where.column + 1) if where else None
        raise _invalid(f"This is not valid YAML: {error.problem}{context}.{_tab_hint(content, mark)}", mark) from None
    except yaml.reader.ReaderError as error:
        mark = Mark(content.count(b"\n", 0, error.position) + 1, 1)
        raise _invalid(f"This is not YAML text: {error.reason}. Save the file as UTF-8.", mark) from None


def resolve_plain(text: str) -> Json:
    """The value of an unquoted scalar under the YAML 1.2 core schema. Raises ValueError where JSON has none."""
    if text in _WORDS:
        return _WORDS[text]
    if not (number := _NUMBER.fullmatch(text)):
        return text
    if len(text) > _MAX_DIGITS:
        raise ValueError(text)
    if number.lastgroup in ("decimal", "prefixed"):
        return int(text, 10 if number.lastgroup == "decimal" else 0)
    if number.lastgroup == "special" or not math.isfinite(value := float(text)):
        raise ValueError(text)
    return value


def _invalid(message: str, mark: Mark | None = None) -> FixtureError:
    line, column = (mark.line, mark.column) if mark else (1, 1)
    return FixtureError(Problem(Category.SCHEMA_INVALID, message, line, column))


def _tab_hint(content: bytes, mark: Mark | None) -> str:
    lines = content.splitlines()[mark.line - 1 : mark.line] if mark else []
    return " Indent with spaces, not tabs." if any(line.lstrip(b" ").startswith(b"\t") for line in lines) else ""


def _scalar(event: yaml.ScalarEvent, mark: Mark) -> Json:
    text: str = event.value
    try:
        if event.tag is None:
            return text if event.style else resolve_plain(text)
        kind = event.tag.removeprefix(_CORE_TAG)
        if kind in ("str", "!"):
            return text
        if type(value := resolve_plain(text)) in _TAGGED.get(kind, ()):
            return float(value) if kind == "float" else value
    except (ValueError, OverflowError):
        raise _invalid(f"`{text[:40]}` is a number that JSON cannot carry. Quote it to make it text.", mark) from None
    raise _invalid(f"The tag `{event.tag}` cannot be applied here: a fixture holds plain data only.", mark)


class _Anchored(Struct):
    """A finished value, with what it adds to the limits each time that an alias repeats it."""

    value: Json
    mark: Mark
    values: int
    characters: int
    depth: int


class _Collection(Struct):
    """A mapping or list that is still being read."""

    value: Any
    mark: Mark
    anchor: str | None
    values_before: int
    characters_before: int
    marks: dict[str | int, Mark] = {}
    depth: int = 1
    key: tuple[str, Mark] | None = None
    merging: bool = False
    inherited: set[str] = set()

    @property
    def wants_key(self) -> bool:
        return self.key is None and type(self.value) is dict

    def add(self, value: Json, mark: Mark) -> None:
        if self.key is None:
            if type(self.value) is dict:
                raise _invalid("A mapping's key must be written out as text.", mark)
            self.marks[len(self.value)] = mark
            self.value.append(value)
            return
        (key, at), self.key = self.key, None
        if self.merging:
            self._inherit(value, mark)
            return
        if key in self.value and key not in self.inherited:
            first = self.marks[key].line
            raise _invalid(f"`{key}` is written twice in one mapping, on lines {first} and {at.line}.", at)
        self.inherited.discard(key)
        at.children = mark.children
        self.value[key], self.marks[key] = value, at

    def _inherit(self, value: Json, mark: Mark) -> None:
        marks = mark.children or {}
        sources = [(item, marks[i]) for i, item in enumerate(value)] if type(value) is list else [(value, mark)]
        for source, at in sources:
            if type(source) is not dict:
                raise _invalid("`<<` merges a mapping or a list of mappings.", at)
            for key in (key for key in source if key not in self.value):
                self.value[key], self.marks[key] = source[key], (at.children or {})[key]
                self.inherited.add(key)


class _Builder:
    def __init__(self) -> None:
        self._open = [_Collection([], Mark(1, 1), None, 0, 0)]
        self._anchors: dict[str, _Anchored] = {}
        self._values = 0
        self._characters = 0

    def build(self, parser: Any) -> Document:
        handlers: dict[type, Any] = {
            yaml.ScalarEvent: self._scalar,
            yaml.AliasEvent: self._alias,
            yaml.MappingStartEvent: self._start,
            yaml.SequenceStartEvent: self._start,
            yaml.MappingEndEvent: self._end,
            yaml.SequenceEndEvent: self._end,
        }
        while event := parser.get_event():
            if handler := handlers.get(type(event)):
                start = event.start_mark
                handler(event, Mark(start.line + 1, start.column + 1))
        stream = self._open[0]
        if not stream.value or stream.value == [None]:
            raise _invalid("The file is empty.")
        if len(stream.value) > 1:
            raise _invalid("A fixture is one YAML document; list several cases under `cases:`.", stream.marks[1])
        return Document(stream.value[0], stream.marks[0])

    def _scalar(self, event: yaml.ScalarEvent, mark: Mark) -> None:
        parent, text = self._open[-1], event.value
        self._count(1, len(text), mark)
        if event.anchor:
            self._anchors[event.anchor] = _Anchored(_scalar(event, mark), mark, 1, len(text), 0)
        if parent.wants_key:
            parent.key, parent.merging = (text, mark), text == "<<" and not event.style
        else:
            parent.add(_scalar(event, mark), mark)

    def _alias(self, event: yaml.AliasEvent, mark: Mark) -> None:
        if any(collection.anchor == event.anchor for collection in self._open):
            raise _invalid(f"The alias `*{event.anchor}` contains itself.", mark)
        if not (target := self._anchors.get(event.anchor or "")):
            raise _invalid(f"The alias `*{event.anchor}` has no anchor before it.", mark)
        self._count(target.values, target.characters, mark)
        self._limit_depth(target.depth, mark)
        self._adopt(target)

    def _start(self, event: yaml.CollectionStartEvent, mark: Mark) -> None:
        if event.tag not in (None, "!", f"{_CORE_TAG}map", f"{_CORE_TAG}seq"):
            raise _invalid(f"The tag `{event.tag}` cannot be applied here: a fixture holds plain data only.", mark)
        self._limit_depth(1, mark)
        value: Json = {} if type(event) is yaml.MappingStartEvent else []
        self._open.append(_Collection(value, mark, event.anchor, self._values, self._characters))
        self._count(1, 0, mark)

    def _end(self, event: yaml.CollectionEndEvent, mark: Mark) -> None:
        done = self._open.pop()
        done.mark.children = done.marks
        values, characters = self._values - done.values_before, self._characters - done.characters_before
        finished = _Anchored(done.value, done.mark, values, characters, done.depth)
        if done.anchor:
            self._anchors[done.anchor] = finished
        self._adopt(finished)

    def _adopt(self, child: _Anchored) -> None:
        parent = self._open[-1]
        parent.depth = max(parent.depth, child.depth + 1)
        parent.add(child.value, child.mark)

    def _count(self, values: int, characters: int, mark: Mark) -> None:
        self._values += values
        self._characters += characters
        if self._values > MAX_VALUES or self._characters > MAX_BYTES:
            limit = f"{MAX_VALUES:,} values or {MAX_BYTES // 2**20} MB of text"
            raise _invalid(f"With its aliases expanded, the fixture passes the limit of {limit}.", mark)

    def _limit_depth(self, more: int, mark: Mark) -> None:
        if len(self._open) - 1 + more > MAX_DEPTH:
            raise _invalid(f"Values are nested past the depth limit of {MAX_DEPTH} levels.", mark)
