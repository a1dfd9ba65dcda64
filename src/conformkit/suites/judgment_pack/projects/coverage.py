"""What the rows of each pack of a project leave untested."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from msgspec import UNSET

from conformkit.jps import Pack, authoring
from conformkit.jps.writing import to_json
from conformkit.runner.runs import Coverage, Unreached
from conformkit.suites.judgment_pack.manifest import ManifestError, Row
from conformkit.suites.judgment_pack.projects.configuration import read_project
from conformkit.suites.judgment_pack.projects.load import Matrix, MatrixRow
from conformkit.suites.judgment_pack.scenario import Evaluate

_PLURALS = {"rule": "rules", "exception": "exceptions", "boundary": "boundaries"}
_MOST_RULES = 5


def project_coverage(file: Path, pack: str | None) -> Iterator[Coverage]:
    """What cannot be loaded is passed over here, since it is an error among the cases."""
    with suppress(ManifestError):
        project = read_project(file, pack)
        for name, entry in project.packs.items():
            with suppress(ManifestError):
                if (matrix := Matrix(project, name, entry)).pack:
                    yield _coverage(matrix, matrix.pack)


def _coverage(matrix: Matrix, pack: Pack) -> Coverage:
    found = authoring.coverage(pack, _inputs(matrix))
    missed = Counter[str](each.kind for each in found.unreached)
    counts = ", ".join(f"{n - missed[kind]:,} of {n:,} {_PLURALS[kind]}" for kind, n in found.totals.items() if n)
    rows = "its rows reach" if matrix.rows else "it has no matrix, and so rows reach"
    summary = f"{rows} {'at most ' if found.caveats else ''}{counts}"
    return Coverage(matrix.name, "; ".join([summary, *found.caveats]), tuple(map(_unreached, found.unreached)))


def _inputs(matrix: Matrix) -> Iterator[tuple[bytes, bytes | None]]:
    """A row that expects an error is not meant to reach any condition."""
    for row in matrix.rows:
        match row:
            case Row(entry=MatrixRow() as entry, scenario=Evaluate() as task) if entry.expected_error_class is UNSET:
                yield task.facts, task.evidence


def _unreached(each: authoring.Unreached) -> Unreached:
    name = each.subject
    if each.kind == "boundary":
        rules = ", ".join([*each.rules[:_MOST_RULES], *["..."] * (len(each.rules) > _MOST_RULES)])
        name = f"{each.subject} at {each.bound}{f' ({rules})' if rules else ''}"
    members = {"facts": each.facts} | ({"evidenceAvailability": each.evidence} if each.evidence else {})
    return Unreached(each.kind, name, None if each.evidence is None else to_json(members, ascii_only=False))
