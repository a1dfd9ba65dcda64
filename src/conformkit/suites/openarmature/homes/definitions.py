"""Telling a definition from a passing mention. It is a heuristic, which docs/fixtures.md states for authors."""

import re
from collections.abc import Iterable, Iterator
from enum import IntEnum

from msgspec import Struct


class Cue(IntEnum):
    """Why a name counts as defined, the surest reason first."""

    HEADWORD = 1
    SUBJECT = 2
    SHAPE = 3
    ANNOUNCED = 4


class Term(Struct, frozen=True):
    """A name that a text defines. It may hold a `*`, as §5.8's `langfuse_*` does."""

    name: str
    line: int
    cue: Cue


class _Passage(Struct):
    """A paragraph, a list item, a table row, a heading or a block of code."""

    line: int
    lines: list[str]
    fenced: bool = False


_ITEM = re.compile(r"\s*(?:[-*+•]\s|\d+[.)]\s|\|)")
_HEADING = re.compile(r"#+\s")
_ANNOUNCEMENT = re.compile(
    r"(?:harness|per-directory)\s+(?:contract|note|directive|extension)|(?:fixture|new)\s+directive", re.IGNORECASE
)
_CODE = re.compile(r"`([^`]+)`")
_PATH = re.compile(r"(?P<path>[a-z_<][\w.*<>\[\]]*)(?:$|\s*[:=]\s*(?P<value>.*))", re.DOTALL)
_KEY = re.compile(r"\b([a-z_]\w*)\??:")
_NOTATION = re.compile(r"$|[<{\[]|.*\||(?:bool|int|float|str|string|list|dict)\b")
_FILLER = r"(?:[\s*/,]|`[^`]*`|\b(?:a|an|and|or|the|optional)\b)*+$"
_OPENS_PASSAGE = re.compile(rf"(?:[-+•|#\s]|\d+[.)])*+{_FILLER}", re.IGNORECASE)
_OPENS_SENTENCE = re.compile(rf"(?:[.;:]\**\s|\b(?:directive|assertion|defines|introduces)s?\s){_FILLER}", re.I)
_DEFINING_VERB = re.compile(
    r"\**\s+(?:shape|block\s+with|(?:\w+\s+)?(?:accepts|asserts|configures|declares|means|specifies|supplies|takes))\b"
)
_BARE_HEADWORD = re.compile(
    r"^(?:[-*+•|# \t]|\d+[.)])*+(?P<path>[a-z_][\w.\[\]]*+)\**(?: +\([^()\n]*\))?(?::| +(?:[\u2013\u2014|]|--? ))",
    re.MULTILINE,
)
_BARE_HEADING = re.compile(r"#{2,}\s+([a-z_]\w*)\s*")
_BARE_ANNOUNCED = re.compile(r"\b[a-z][a-z0-9]*_\w+|(?<=: )[a-z]\w*|(?<=directive )[a-z]\w*")
_REACH = 200


def terms(lines: Iterable[str], first_line: int = 1) -> Iterator[Term]:
    """The names that a piece of Markdown or of comment text defines."""
    listing = False
    for passage in _passages(lines, first_line):
        text = "\n".join(passage.lines)
        announced = bool(_ANNOUNCEMENT.search(text)) or (listing and bool(_ITEM.match(text)))
        listing = announced
        found = _keys(text, 0) if passage.fenced else (*_in_code(text, announced), *_bare(text, announced))
        line, counted = passage.line, 0
        for offset, name, cue in sorted(found):
            line, counted = line + text.count("\n", counted, offset), offset
            yield Term(name, line, cue)


def _passages(lines: Iterable[str], first_line: int) -> list[_Passage]:
    passages: list[_Passage] = []
    fenced = continues = False
    for number, line in enumerate(lines, first_line):
        if line.lstrip().startswith("```"):
            fenced, continues = not fenced, False
        elif continues and (fenced or (line.strip() and not _ITEM.match(line) and not _HEADING.match(line))):
            passages[-1].lines.append(line)
        elif continues := bool(line.strip()):
            passages.append(_Passage(number, [line], fenced))
            continues = fenced or not _HEADING.match(line)
    return passages


def _in_code(text: str, announced: bool) -> Iterator[tuple[int, str, Cue]]:
    for span in _CODE.finditer(text):
        if (code := _PATH.match(span[1])) and (cue := _cue(text, span, code["value"], announced)):
            yield from _segments(code["path"], span.start(), cue)
            yield from _keys(code["value"] or "", span.start(1) + code.start("value"))


def _cue(text: str, span: re.Match[str], value: str | None, announced: bool) -> Cue | None:
    start, end = span.span()
    explained = _HEADING.match(text) or re.search(r"\w", text[end : end + _REACH])
    if explained and start < _REACH and _OPENS_PASSAGE.match(text[:start]):
        return Cue.HEADWORD
    if explained and _OPENS_SENTENCE.search(text[max(0, start - _REACH) : start]):
        return Cue.SUBJECT
    if _DEFINING_VERB.match(text, end):
        return Cue.SUBJECT
    if value is not None and _NOTATION.match(value):
        return Cue.SHAPE
    return Cue.ANNOUNCED if announced else None


def _bare(text: str, announced: bool) -> Iterator[tuple[int, str, Cue]]:
    for word in _BARE_HEADWORD.finditer(text):
        yield from _segments(word["path"], word.start("path"), Cue.SHAPE if word.start() else Cue.HEADWORD)
    if heading := _BARE_HEADING.fullmatch(text):
        yield heading.start(1), heading[1], Cue.HEADWORD
    if announced:
        yield from ((word.start(), word[0], Cue.ANNOUNCED) for word in _BARE_ANNOUNCED.finditer(text))


def _keys(code: str, offset: int) -> Iterator[tuple[int, str, Cue]]:
    return ((offset + key.start(), key[1], Cue.SHAPE) for key in _KEY.finditer(code))


def _segments(path: str, offset: int, cue: Cue) -> Iterator[tuple[int, str, Cue]]:
    """`expected.response.raw_check` is about its last key, and shows the others."""
    names = re.sub(r"<\w*>", "*", re.sub(r"\[\w*\*?\]", "", path)).split(".")
    for index, name in enumerate(names, 1):
        if name.strip("*"):
            yield offset, name, cue if index == len(names) else max(cue, Cue.SHAPE)
