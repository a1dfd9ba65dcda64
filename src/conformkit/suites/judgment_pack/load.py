"""From a manifest to cases."""

from enum import StrEnum
from pathlib import Path

import msgspec

from conformkit.runner.cases import BrokenCase, Case
from conformkit.runner.results import CaseError
from conformkit.suites.judgment_pack.manifest import BrokenRow, Manifest, ManifestError, Row, read_manifest
from conformkit.suites.judgment_pack.release import Release, release_of
from conformkit.suites.judgment_pack.scenario import SPEC


class Group(StrEnum):
    """What is counted apart. A row is released only while it and its pack are as they were published."""

    DOCUMENTS = "jps documents"
    RELEASED = "jps released"
    STAGED = "jps staged"
    OWN = "jps own"


def load_file(file: Path) -> list[Case | BrokenCase]:
    try:
        return cases_of(read_manifest(file))
    except ManifestError as error:
        return [_broken(file.as_posix(), SPEC, file, error)]


def cases_of(manifest: Manifest) -> list[Case | BrokenCase]:
    release = release_of(manifest)
    return [_case(manifest, row, _group(manifest, row, release).value) for row in manifest.rows]


def _group(manifest: Manifest, row: Row | BrokenRow, release: Release | None) -> Group:
    if release and release.holds(row):
        return Group.RELEASED
    return {"documents": Group.DOCUMENTS, "staged": Group.STAGED, "evaluation": Group.OWN}[manifest.kind]


def _case(manifest: Manifest, row: Row | BrokenRow, group: str) -> Case | BrokenCase:
    name = f"{manifest.kind}::{row.id}"
    if isinstance(row, BrokenRow):
        return _broken(name, group, manifest.file, row.error)
    return Case(
        id=name,
        spec=SPEC,
        group=group,
        file=str(manifest.file),
        line=row.lines[""],
        scenario=msgspec.to_builtins(row.scenario),
        expectation=row.entry.expectation(row.lines),
        needs=row.scenario.needs,
    )


def _broken(name: str, group: str, file: Path, error: ManifestError) -> BrokenCase:
    refusal = CaseError(error.category, str(error))
    return BrokenCase(id=name, spec=SPEC, group=group, file=str(file), line=error.line, error=refusal)
