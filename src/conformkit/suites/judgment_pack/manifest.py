"""Reading a manifest, and the packs that it names."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import replace

from conformkit.jps import Limits, carrier, locations
from conformkit.jps.diagnostics import suggestion
from conformkit.jps.limits import DEEPEST
from conformkit.jps.shapes import array, one_of
from conformkit.jps.values import Value, describe
from conformkit.jps.versions import PROFILES
from conformkit.runner.results import Category
from conformkit.runner.versions import rank
from conformkit.suites.judgment_pack.edition import Edition, declared
from conformkit.suites.judgment_pack.rows import DocumentCase, EvaluationRow, ReadFile
from conformkit.suites.judgment_pack.scenario import OLDEST, VERSIONS, Scenario

_LIMITS = Limits(depth=DEEPEST, string_length=Limits().document_bytes)
_PROFILES = array(one_of(*PROFILES), least=1)


class ManifestError(Exception):
    def __init__(self, message: str, line: int = 1, category: Category = Category.SCHEMA_INVALID) -> None:
        super().__init__(message)
        self.line = line
        self.category = category


class PathError(ManifestError):
    """A file is missing, too large, or outside the manifest's folder."""


class VersionError(ManifestError):
    """The rows are for a `version` that they cannot be run under."""

    def __init__(self, version: Value, message: str, line: int = 1) -> None:
        super().__init__(message, line, Category.VERSION_UNSUPPORTED)
        self.version = version if isinstance(version, str) else describe(version)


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
    """`header` is every member but `cases`. `kind` is the first part of each case's id.

    `lines` has those of the header's members and of their items, keyed by dotted path.
    """

    file: Path
    kind: Literal["documents", "evaluation", "staged"]
    edition: Edition
    header: dict[str, Any]
    lines: Mapping[str, int]
    rows: tuple[Row | BrokenRow, ...]

    @property
    def reader_profiles(self) -> Sequence[str]:
        """The ceiling profiles under which its documents are run (§4.1)."""
        profiles: Sequence[str] = self.header.get("readerProfiles", PROFILES)
        return profiles

    @property
    def sound_rows(self) -> list[Row]:
        return [row for row in self.rows if isinstance(row, Row)]

    def redeclared(self, edition: Edition) -> "Manifest":
        """The same rows for a later version, with nothing changed but the selector of their packs (§11)."""
        old, new = (f'"specVersion": "{each.version}"'.encode() for each in (self.edition, edition))

        def moved(row: Row) -> Row:
            task = replace(row.scenario, pack=row.scenario.pack.replace(old, new, 1))
            return replace(row, scenario=edition.restrict(task))

        rows = tuple(moved(row) if isinstance(row, Row) else row for row in self.rows)
        return replace(self, edition=edition, rows=rows)


class _Cases(Struct):
    cases: list[Raw]


def read_manifest(file: Path, named: str | None = None) -> Manifest:
    """Raises `ManifestError` when no row can be read. One bad row does not spoil the others.

    Its version is the one that it tells, or else the one that is `named`, or else that of its packs.
    """
    text, header = _parse(_read_bounded(file))
    entries = header.pop("cases")
    is_documents = any(isinstance(entry, dict) and "expectedResult" in entry for entry in entries)
    is_staged = header.get("status") == "staged" or "stagedAfter" in header or file.absolute().parent.name == "staged"
    lines, row_lines = _lines(text)
    read_file = cache(partial(read_inside, file.parent))
    rows = _read_rows(DocumentCase if is_documents else EvaluationRow, text, entries, row_lines, read_file)
    edition = _told(header, lines, named) or edition_for(named or _version_of_packs(rows, is_staged), "its packs are")
    for fault in _PROFILES(header.get("readerProfiles", list(PROFILES))):
        raise ManifestError(f"`readerProfiles`: {fault.message}", lines["readerProfiles"])
    return Manifest(
        file=file,
        kind="documents" if is_documents else "staged" if is_staged else "evaluation",
        edition=edition,
        header=header,
        lines=lines,
        rows=tuple(_under(edition, row) if isinstance(row, Row) else row for row in rows),
    )


def edition_for(version: Value, subject: str, line: int = 1) -> Edition:
    """Rows of an unknown version are not run: one that expects a refusal would pass on its selector alone."""
    if version not in VERSIONS:
        message = f"{subject} for specVersion {describe(version)}, and this kit knows {', '.join(VERSIONS)}"
        raise VersionError(version, message, line)
    return Edition(version)


def _told(header: Mapping[str, Value], lines: Mapping[str, int], named: str | None) -> Edition | None:
    """The version that the header gives. Whatever else gives one must agree, since a selector is exact (§11)."""
    members = [name for name in ("specVersion", "stagedAfter") if name in header]
    editions = [edition_for(header[name], "the manifest is", lines[name]) for name in members]
    if not editions:
        return None
    version = editions[0].version
    for source, other in (("its `stagedAfter`", editions[-1].version), ("--spec-version", named or version)):
        if other != version:
            message = f"the manifest is for specVersion {version}, and {source} names {other}"
            raise VersionError(version, message, lines[members[0]])
    return editions[0]


def _version_of_packs(rows: Sequence[Row | BrokenRow], is_staged: bool) -> str:
    """The oldest selector among the packs that should conform. In one's own rows, any other may be the very fault."""
    sound = [row for row in rows if isinstance(row, Row)]
    telling = [row for row in sound if row.entry.expects_conformance] or (sound if is_staged else [])
    selectors = {declared(pack, "specVersion") for pack in {row.scenario.pack for row in telling}}
    ranked = sorted(filter(None, selectors), key=lambda selector: (selector not in VERSIONS, rank(selector)))
    return ranked[0] if ranked else OLDEST


def _under(edition: Edition, row: Row) -> Row | BrokenRow:
    for member in row.written:
        if objection := edition.objection_to(member):
            error = ManifestError(objection, row.lines[member], Category.DIRECTIVE_UNKNOWN)
            return BrokenRow(id=row.id, written=row.written, error=error)
    return replace(row, scenario=edition.restrict(row.scenario))


def read_rows(
    content: bytes, kind: type[EvaluationRow], read_file: ReadFile
) -> tuple[dict[str, Any], tuple[Row | BrokenRow, ...]]:
    """The header and the rows of a text that has a manifest's shape, and rows of another `kind`."""
    text, header = _parse(content)
    return header, _read_rows(kind, text, header.pop("cases"), _lines(text)[1], read_file)


def _read_rows(
    kind: type[DocumentCase | EvaluationRow],
    text: str,
    entries: list[Any],
    row_lines: Sequence[Mapping[str, int]],
    read_file: ReadFile,
) -> tuple[Row | BrokenRow, ...]:
    return tuple(
        _read_row(kind, raw, written, lines, read_file)
        for raw, written, lines in zip(_raw_rows(text), entries, row_lines, strict=True)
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
    return carrier.decode(content), document


def _raw_rows(text: str) -> list[Raw]:
    try:
        return msgspec.json.decode(text, type=_Cases).cases
    except msgspec.DecodeError:  # The text is JSON by now, and msgspec is stricter in this one respect.
        message = "a string holds a lone surrogate; give that input as raw text, with the backslash doubled"
        raise ManifestError(message) from None


def _lines(text: str) -> tuple[dict[str, int], list[dict[str, int]]]:
    """The lines of the header's members, and those of each row's, by dotted path."""
    header: dict[str, int] = {}
    rows: dict[object, dict[str, int]] = defaultdict(dict)
    for path, line in locations.walk(text):
        if 2 <= len(path) <= 5 and path[0] == "cases":
            rows[path[1]][".".join(map(str, path[2:]))] = line
        elif len(path) <= 2:
            header[".".join(map(str, path))] = line
    return header, list(rows.values())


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
