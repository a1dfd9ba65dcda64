"""The texts that can be a home: §5 of a suite's adapter spec, and a directory's harness notes (§3.2)."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import takewhile
from pathlib import Path

from msgspec import Struct

from conformkit.suites.openarmature.homes.definitions import Cue, terms
from conformkit.suites.openarmature.suite import SUFFIXES

MAX_NOTE_CHARACTERS = 1_000_000

_README = "readme.md"
_SECTION = re.compile(r"#{2,3} +(\d+(?:\.\d+)?)\b")
_HEADER_LINE = re.compile(r"\s*(?:#|$)|---\s*$|%")


class Home(Struct, frozen=True, omit_defaults=True):
    """The line that defines a name. One in §5 has a `section`; one that the kit only has on record has no `text`."""

    file: str
    line: int
    section: str = ""
    text: str = ""
    cue: Cue = Cue.HEADWORD

    def __str__(self) -> str:
        return f"§{self.section} ({self.file}:{self.line})" if self.section else f"{self.file}:{self.line}"

    @property
    def quoted(self) -> str:
        return f"{self}: {self.text}" if self.text else str(self)


class Text(Struct, frozen=True):
    """What a text defines, and every word in it."""

    homes: Mapping[str, list[Home]]
    words: frozenset[str] = frozenset()

    def covering(self, name: str) -> list[Home]:
        """The definitions of the name, or else those of a family that it belongs to."""
        families = (homes for term, homes in self.homes.items() if "*" in term and fnmatchcase(name, term))
        return self.homes.get(name) or next(families, [])


NO_TEXT = Text({})


def adapter_spec_of(folder: Path) -> Path | None:
    """The adapter spec of the checkout whose `spec/<capability>/conformance` this folder is."""
    if folder.absolute().name != "conformance":
        return None
    root = folder.parents[1] if len(folder.parts) > 2 else folder.absolute().parent.parent
    file = root / "conformance-adapter" / "spec.md"
    return file if is_within(file, root) else None


def is_within(file: Path, folder: Path) -> bool:
    """Whether it is an ordinary file of the folder, so that no link makes the kit read outside a suite."""
    try:
        return file.is_file() and file.resolve().is_relative_to(folder.resolve())
    except OSError:
        return False


def section_five(spec: Path) -> Text:
    return _read(spec, _parse_section_five)


def note(file: Path) -> Text:
    """A README, or a fixture's header. Comments further down a fixture are no note."""
    return _read(file, _parse_header if file.suffix.lower() in SUFFIXES else _parse_prose)


def words_of(file: Path) -> frozenset[str]:
    return _read(file, _parse_words).words


def note_files(folder: Path) -> list[Path]:
    """The README first. A fixture's own `.md` is no note."""
    try:
        with os.scandir(folder) as entries:
            names = [entry.name for entry in entries if _is_note(entry, folder)]
    except OSError:
        return []
    return [folder / name for name in sorted(names, key=lambda name: (name.lower() != _README, name))]


def _is_note(entry: os.DirEntry[str], folder: Path) -> bool:
    name = entry.name.lower()
    if name.startswith(".") or not (name == _README or name.endswith(SUFFIXES)):
        return False
    return entry.is_file(follow_symlinks=False) or is_within(folder / entry.name, folder)


def _read(file: Path, parse: Callable[[str, list[str]], Text]) -> Text:
    try:
        status = file.stat()
        return _parsed(file, (status.st_ino, status.st_mtime_ns, status.st_size), parse)
    except OSError:
        return NO_TEXT


@lru_cache(maxsize=8192)
def _parsed(file: Path, version: object, parse: Callable[[str, list[str]], Text]) -> Text:
    with file.open(encoding="utf-8-sig", errors="replace") as stream:
        return parse(str(file), stream.read(MAX_NOTE_CHARACTERS).split("\n"))


def _parse_header(file: str, lines: list[str]) -> Text:
    header = takewhile(_HEADER_LINE.match, lines)
    return _parse_prose(file, [line.strip().lstrip("#").removeprefix(" ") for line in header])


def _parse_words(file: str, lines: list[str]) -> Text:
    return Text({}, frozenset(_words(lines)))


def _parse_prose(file: str, lines: list[str]) -> Text:
    return _text(file, lines, [("", 0, len(lines))])


def _parse_section_five(file: str, lines: list[str]) -> Text:
    starts = [(heading[1], index) for index, line in enumerate(lines) if (heading := _SECTION.match(line))]
    ends = [*(index for _, index in starts), len(lines)][1:]
    sections = ((number, start, end) for (number, start), end in zip(starts, ends, strict=True))
    return _text(file, lines, [section for section in sections if section[0].partition(".")[0] == "5"])


def _text(file: str, lines: list[str], sections: Iterable[tuple[str, int, int]]) -> Text:
    homes: dict[str, list[Home]] = {}
    words: set[str] = set()
    for section, start, end in sections:
        words.update(_words(lines[start:end]))
        for term in terms(lines[start:end], start + 1):
            quote = lines[term.line - 1][:200].strip()
            homes.setdefault(term.name, []).append(Home(file, term.line, section, quote, term.cue))
    return Text(homes, frozenset(words))


def _words(lines: list[str]) -> Iterator[str]:
    return (word for line in lines for word in re.findall(r"\w+", line))
