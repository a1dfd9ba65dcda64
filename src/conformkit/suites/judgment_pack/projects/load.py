"""From a project's matrices to cases, and to what those leave untested."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import asdict

from conformkit import jps
from conformkit.jps.diagnostics import suggestion
from conformkit.jps.values import describe
from conformkit.runner.cases import AnyCase, BrokenCase, Case
from conformkit.runner.results import CaseError, Category
from conformkit.suites.judgment_pack.control import control_for
from conformkit.suites.judgment_pack.edition import declared
from conformkit.suites.judgment_pack.judge import ExpectedDisposition, ExpectedError, ExpectedHandoff
from conformkit.suites.judgment_pack.manifest import BrokenRow, ManifestError, Row, edition_for, read_rows
from conformkit.suites.judgment_pack.projects.configuration import (
    GraphEntry,
    PackEntry,
    Project,
    read_project,
    require_version,
)
from conformkit.suites.judgment_pack.rows import EvaluationRow
from conformkit.suites.judgment_pack.scenario import OLDEST, SPEC

_MATRIX_VERSIONS = ("1", "2", "3")
_NO_GRAPHS = CaseError(
    Category.PRIMITIVE_MISSING,
    "graphs belong to the `jpack` runtime and not to Core, so they are not run; -k 'not graphs/' leaves them out",
)


class _Target(Struct, frozen=True, forbid_unknown_fields=True):
    kind: str
    name: str


class MatrixRow(EvaluationRow, frozen=True, kw_only=True):
    """A manifest's row without its pack. `cites` names the receipts that it was taken from, and decides nothing."""

    pack: str | UnsetType = ""
    expected_handoff_target: _Target | UnsetType | None = UNSET
    cites: list[Any] = []

    def __post_init__(self) -> None:
        if self.pack or self.pack_text is not UNSET or self.pack_base64 is not UNSET:
            raise ValueError("a row of a matrix names no pack, since its project does")
        super().__post_init__()
        if self.expected_handoff_target is not UNSET and self.expected_disposition is UNSET:
            raise ValueError("`expectedHandoffTarget` goes only with `expectedDisposition`")


class Matrix:
    """The rows of one pack of a project. `pack` is None if it does not conform, which a row may expect.

    Raises `ManifestError` when no row can be run.
    """

    def __init__(self, project: Project, name: str, entry: PackEntry) -> None:
        self.name = name
        self.file = project.locate(entry.matrix or entry.path)
        content = project.read(entry.path)
        self.edition = edition_for(declared(content, "specVersion") or OLDEST, "the pack is")
        self.pack: jps.Pack | None = None
        with suppress(jps.EvaluationError):
            self.pack = jps.load_pack(content)
        self.rows: tuple[Row | BrokenRow, ...] = ()
        if entry.matrix is not None:
            header, self.rows = read_rows(project.read(entry.matrix), MatrixRow, lambda _: content)
            require_version(header, "matrixVersion", _MATRIX_VERSIONS)
            for member in header.keys() - {"matrixVersion"}:
                message = f"{describe(member)} is not a member of a matrix{suggestion(member, ['matrixVersion'])}"
                raise ManifestError(message, category=Category.DIRECTIVE_UNKNOWN)
        self._pin = entry.expected_version

    def cases(self) -> Iterator[AnyCase]:
        remarks = tuple(self._remarks())
        for row in self.rows:
            listing = _listing(self.name, row.id, self.file)
            listing.update(spec_version=self.edition.version, remarks=remarks)
            remarks = ()
            if isinstance(row, BrokenRow):
                yield _broken(listing, row.error)
                continue
            assert isinstance(row.entry, MatrixRow)
            task = self.edition.restrict(row.scenario)
            yield Case(
                **listing,
                line=row.lines[""],
                scenario=msgspec.to_builtins(task),
                expectation=self._expectation(row.entry, row.lines),
                control=control_for(task),
                needs=task.needs,
            )

    def _remarks(self) -> Iterator[str]:
        if self.pack and self._pin not in (None, self.pack.version):
            yield f"the project expects version {self._pin} of this pack, which is at {self.pack.version}"

    def _expectation(self, row: MatrixRow, lines: Mapping[str, int]) -> ExpectedDisposition | ExpectedError:
        if row.expected_disposition is UNSET or (target := row.expected_handoff_target) is UNSET:
            return row.expectation(lines)
        configured = self.pack and self.pack.escalation and self.pack.escalation.target
        return ExpectedHandoff(
            disposition=row.expected_disposition,
            target=asdict(target) if target else None,
            configured=asdict(configured) if configured else None,
            lines=lines,
        )


def load_project(file: Path, pack: str | None) -> list[AnyCase]:
    """The rows of a project or of one matrix. One that has none at all is an error, since it would test nothing."""
    try:
        project = read_project(file, pack)
        cases = [case for entry in project.packs.items() for case in _pack_cases(project, *entry)]
        version = next((case.spec_version for case in cases), "")
        cases += (case for entry in project.graphs.items() for case in _graph_cases(project, *entry, version))
        if not cases:
            raise ManifestError("no pack of the project has a `matrix`, so there is nothing to test")
    except ManifestError as error:
        return [_broken({"id": file.as_posix(), "spec": SPEC, "group": SPEC, "file": str(file)}, error)]
    return cases


def _pack_cases(project: Project, name: str, entry: PackEntry) -> list[AnyCase]:
    try:
        return list(Matrix(project, name, entry).cases())
    except ManifestError as error:
        return [_broken(_listing(name, None, project.locate(entry.matrix or entry.path)), error)]


def _graph_cases(project: Project, name: str, entry: GraphEntry, version: str) -> Iterator[AnyCase]:
    """Each row stays in the total, so that a project is never taken to be tested whole."""
    if entry.rows is None:
        return
    name, file = f"graphs/{name}", project.locate(entry.rows)
    try:
        _, rows = read_rows(project.read(entry.rows), MatrixRow, lambda _: b"")
    except ManifestError as error:
        yield _broken(_listing(name, None, file), error)
        return
    for row in rows:
        line = row.error.line if isinstance(row, BrokenRow) else row.lines[""]
        listing = _listing(name, row.id, file)
        yield BrokenCase(**listing, spec_version=version, line=line, error=_NO_GRAPHS, is_unsupported=True)


def _listing(name: str, row: str | None, file: Path) -> dict[str, Any]:
    return {"id": f"{name}::{row}" if row else name, "spec": SPEC, "group": name, "file": str(file)}


def _broken(listing: dict[str, Any], error: ManifestError) -> BrokenCase:
    return BrokenCase(**listing, line=error.line, error=CaseError(error.category, str(error)))
