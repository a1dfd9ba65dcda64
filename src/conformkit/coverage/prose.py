"""Finding the requirements in a spec's Markdown. Each use of the word MUST is one."""

import hashlib
import re
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path

from msgspec import Struct

from conformkit.runner.errors import CannotRun

MUST = re.compile(r"(?<![A-Za-z0-9])MUST(?![A-Za-z0-9])")

_HEADING = re.compile(r"(#+)\s+(?:([0-9]+(?:\.[0-9]+)*)\.?\s+)?(.*)")
_ITEM = re.compile(r"\s*(?:[-*+]\s|[0-9]+[.)]\s|\||```)")
_SENTENCE_END = re.compile(r"(?<!e\.g)(?<!i\.e)(?<!\bvs)(?<!\bcf)[.!?][*_)\"]*\s+(?=[A-Z*`(\[§])")
_LAYOUT = re.compile(r"\[([^]]*)\]\([^)]*\)|^[\s>]*(?:(?:[-+*]|[0-9]+[.)])\s)?|\*", re.MULTILINE)
"""Links, of which the text is kept, and the marks of quotes, lists and emphasis."""


class Requirement(Struct, frozen=True):
    """One MUST, in the `text` of its sentence and of any list that the sentence introduces.

    The `digest` changes when that text is reworded, and not when it is wrapped or emphasized otherwise.
    """

    line: int
    text: str
    digest: str


class Section(Struct, frozen=True):
    """The text from one heading to the next. Its `number` is its own, or its parent's, or else its title."""

    number: str
    title: str
    text: str
    requirements: tuple[Requirement, ...]


def read_sections(file: Path) -> list[Section]:
    """Raises `CannotRun` for a file that cannot be read as text."""
    try:
        return sections_of(file.read_text("utf-8-sig"))
    except (OSError, UnicodeDecodeError) as error:
        raise CannotRun(f"{file}: cannot be read as UTF-8 text: {error}") from None


def sections_of(markdown: str) -> list[Section]:
    lines = markdown.split("\n")
    starts = dict([(0, ("", "")), *_headings(lines)])
    return [
        Section(number, title, "\n".join(lines[start:end]), tuple(_requirements(lines[start:end], start + 1)))
        for (start, (number, title)), end in zip(starts.items(), [*list(starts)[1:], len(lines)], strict=True)
    ]


def _headings(lines: list[str]) -> Iterator[tuple[int, tuple[str, str]]]:
    numbers: dict[int, str] = {}
    fenced = False
    for index, line in enumerate(lines):
        fenced ^= line.lstrip().startswith("```")
        if not fenced and (heading := _HEADING.fullmatch(line)):
            depth = len(heading[1])
            numbers = {level: number for level, number in numbers.items() if level < depth}
            numbers |= {depth: heading[2]} if heading[2] else {}
            yield index, (numbers[max(numbers)] if numbers else heading[3], heading[3])


class _Block(Struct):
    """A paragraph, a list item, a table row or a piece of code."""

    line: int
    text: str


def _blocks(lines: list[str], first: int) -> list[_Block]:
    blocks: list[_Block] = []
    continues = False
    for number, line in enumerate(lines, first):
        if continues and line.strip() and not _ITEM.match(line):
            blocks[-1].text += f"\n{line}"
        elif line.strip():
            blocks.append(_Block(number, line))
        continues = bool(line.strip()) and not line.startswith("#")
    return blocks


def _requirements(lines: list[str], first: int) -> Iterator[Requirement]:
    blocks = _blocks(lines, first)
    for index, block in enumerate(blocks):
        ends = [found.end() for found in _SENTENCE_END.finditer(block.text)]
        for start, end in zip([0, *ends], [*ends, len(block.text)], strict=True):
            text = sentence = block.text[start:end]
            if sentence.rstrip("*_ ").endswith(":"):
                text = "\n".join([sentence, *(each.text for each in _introduced(block, blocks[index + 1 :]))])
            words = " ".join(_LAYOUT.sub(r"\1", text).split())
            for place, must in enumerate(MUST.finditer(sentence)):
                digest = hashlib.sha256(f"{place} {words}".encode()).hexdigest()[:8]
                yield Requirement(block.line + block.text.count("\n", 0, start + must.start()), words, digest)


def _introduced(lead: _Block, rest: list[_Block]) -> Iterator[_Block]:
    """The list after a colon. After a list item's colon, only what is indented beneath it."""
    if _ITEM.match(lead.text):
        return takewhile(lambda block: _indent(block) > _indent(lead), rest)
    return takewhile(lambda block: _ITEM.match(block.text) or _indent(block) > _indent(lead), rest)


def _indent(block: _Block) -> int:
    return len(block.text) - len(block.text.lstrip())
