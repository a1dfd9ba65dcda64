"""Reading a manifest, and the packs that it names."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cache, partial
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Raw, Struct

from conformkit.jps import SPEC_VERSION, Limits, carrier, locations
from conformkit.jps.diagnostics import suggestion
from conformkit.jps.limits import DEEPEST
from conformkit.jps.values import describe
from conformkit.runner.results import Category
from conformkit.suites.judgment_pack.rows import DocumentCase, EvaluationRow, ReadFile
from conformkit.suites.judgment_pack.scenario import Scenario

_LIMITS = Limits(depth=DEEPEST, string_length=Limits().document_bytes)


class ManifestError(Exception):
    def __init__(self, message: str, line: int = 1, category: Category = Category.SCHEMA_INVALID) -> None:
        super().__init__(message)
        self.line = line
        self.category = category


class PathError(ManifestError):
    """A file is missing, too large, or outside the manifest's folder."""


class Row(Struct, frozen=True, kw_only=True):
    """An entry that can be run. `written` is the entry as parsed, and `lines` is keyed by dotted path."""

    id: str
    entry: DocumentCase | EvaluationRow
    scenario: Scenario
    written: dict[str, Any]
    lines: Mapping[str, int]


class BrokenRow(Struct, frozen=True, kw_only=True):
    id: str
    written: Any
    error: ManifestError


class Manifest(Struct, frozen=True, kw_only=True):
    """`header` is every member but `cases`. `kind` is the first part of each case's id."""

    file: Path
    kind: Literal["documents", "evaluation", "staged"]
    header: dict[str, Any]
    rows: tuple[Row | BrokenRow, ...]


class _Cases(Struct):
    cases: list[Raw]


def read_manifest(file: Path) -> Manifest:
    """Raises `ManifestError` when no row can be read. One bad row does not spoil the others."""
    text, header = _parse(_read_bounded(file))
    entries = header.pop("cases")
    is_documents = any(isinstance(entry, dict) and "expectedResult" in entry for entry in entries)
    kind = DocumentCase if is_documents else EvaluationRow
    rows = _read_rows(kind, text, entries, cache(partial(read_inside, file.parent)))
    if is_documents:
        return Manifest(file=file, kind="documents", header=header, rows=rows)
    is_staged = header.get("status") == "staged" or "stagedAfter" in header or file.absolute().parent.name == "staged"
    return Manifest(file=file, kind="staged" if is_staged else "evaluation", header=header, rows=rows)


def read_rows(
    content: bytes, kind: type[EvaluationRow], read_file: ReadFile
) -> tuple[dict[str, Any], tuple[Row | BrokenRow, ...]]:
    """The header and the rows of a text that has a manifest's shape, and rows of another `kind`."""
    text, header = _parse(content)
    return header, _read_rows(kind, text, header.pop("cases"), read_file)


def _read_rows(
    kind: type[DocumentCase | EvaluationRow], text: str, entries: list[Any], read_file: ReadFile
) -> tuple[Row | BrokenRow, ...]:
    return tuple(
        _read_row(kind, raw, written, lines, read_file)
        for raw, written, lines in zip(_raw_rows(text), entries, _row_lines(text), strict=True)
    )


def read_inside(folder: Path, name: str) -> bytes:
    """A manifest can name no file outside its own folder, by way of a link or otherwise."""
    try:
        file = (folder / name).resolve()
    except (OSError, ValueError, RuntimeError) as error:
        raise PathError(f"{describe(name)} is not a usable path: {error}") from None
    if not file.is_relative_to(folder.resolve()):
        raise PathError(f"{describe(name)} is outside the manifest's folder")
    return _read_bounded(file)


def _read_bounded(file: Path) -> bytes:
    try:
        if file.stat().st_size > _LIMITS.document_bytes:
            raise PathError(f"{file.name} is over the limit of {_LIMITS.document_bytes:,} bytes")
        if not file.is_file():
            raise PathError(f"{file.name} is not a regular file")
        return file.read_bytes()
    except OSError as error:
        raise PathError(f"{file.name} cannot be read: {error.strerror}") from None


def _parse(content: bytes) -> tuple[str, dict[str, Any]]:
    try:
        document = carrier.read(content, _LIMITS)
    except carrier.CarrierError as error:
        raise ManifestError(error.diagnostic.message, error.diagnostic.line or 1) from None
    if not (isinstance(document, dict) and isinstance(document.get("cases"), list) and document["cases"]):
        is_pack = isinstance(document, dict) and "rules" in document
        hint = "; this looks like a pack, which `conformkit pack validate` checks" if is_pack else ""
        raise ManifestError(f"a manifest is an object whose `cases` lists at least one case{hint}")
    if (version := document.get("specVersion", SPEC_VERSION)) != SPEC_VERSION:
        message = f"the manifest is for specVersion {describe(version)}, and this kit knows {SPEC_VERSION}"
        raise ManifestError(message, category=Category.VERSION_UNSUPPORTED)
    return carrier.decode(content), document


def _raw_rows(text: str) -> list[Raw]:
    try:
        return msgspec.json.decode(text, type=_Cases).cases
    except msgspec.DecodeError:  # The text is JSON by now, and msgspec is stricter in this one respect.
        message = "a string holds a lone surrogate; give that input as raw text, with the backslash doubled"
        raise ManifestError(message) from None


def _row_lines(text: str) -> list[dict[str, int]]:
    rows: dict[object, dict[str, int]] = defaultdict(dict)
    for path, line in locations.walk(text):
        if 2 <= len(path) <= 5 and path[0] == "cases":
            rows[path[1]][".".join(map(str, path[2:]))] = line
    return list(rows.values())


def _read_row(
    kind: type[DocumentCase | EvaluationRow], raw: Raw, written: Any, lines: Mapping[str, int], read_file: ReadFile
) -> Row | BrokenRow:
    try:
        entry = _decode(kind, raw, written, lines)
        return Row(id=entry.id, entry=entry, scenario=entry.scenario(read_file), written=written, lines=lines)
    except PathError as unreadable:
        error: ManifestError = PathError(str(unreadable), lines.get("pack") or lines["path"])
    except ManifestError as malformed:
        error = malformed
    name = written.get("id") if isinstance(written, dict) else None
    return BrokenRow(id=name if name and isinstance(name, str) else f"line-{lines['']}", written=written, error=error)


def _decode(
    kind: type[DocumentCase | EvaluationRow], raw: Raw, written: Any, lines: Mapping[str, int]
) -> DocumentCase | EvaluationRow:
    known = kind.__struct_encode_fields__
    for name in written if isinstance(written, dict) else ():
        if name not in known:
            message = f"{describe(name)} is not a member of a row{suggestion(name, known)}"
            raise ManifestError(message, lines[name], Category.DIRECTIVE_UNKNOWN)
    try:
        entry: DocumentCase | EvaluationRow = msgspec.json.decode(raw, type=kind)
    except msgspec.DecodeError as error:
        member = str(error).partition(" - at `$.")[2].rstrip("`")
        raise ManifestError(str(error), lines.get(member, lines[""])) from None
    return entry
