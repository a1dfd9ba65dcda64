"""From a manifest to cases."""

from enum import StrEnum
from pathlib import Path

import msgspec
from msgspec.structs import replace

from conformkit.jps.versions import PROFILES
from conformkit.runner.cases import BrokenCase, Case
from conformkit.runner.results import CaseError, Category
from conformkit.suites.judgment_pack.control import control_for
from conformkit.suites.judgment_pack.edition import declared
from conformkit.suites.judgment_pack.judge import ExpectedDocument
from conformkit.suites.judgment_pack.manifest import BrokenRow, Manifest, ManifestError, Row
from conformkit.suites.judgment_pack.release import Release, release_of
from conformkit.suites.judgment_pack.scenario import SPEC


class Group(StrEnum):
    """What is counted apart. A row is released only while it and its pack are as they were published."""

    DOCUMENTS = "jps documents"
    RELEASED = "jps released"
    STAGED = "jps staged"
    OWN = "jps own"


def unreadable(file: Path, error: ManifestError) -> BrokenCase:
    """The one case that stands for a manifest of which no row can be read."""
    return _broken(file.as_posix(), SPEC, file, error)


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
    expectation = row.entry.expectation(row.lines)
    if isinstance(expectation, ExpectedDocument) and manifest.edition.core.has_profiles:
        profile = declared(row.scenario.pack, "profile") or "base"
        if profile in PROFILES and profile not in manifest.reader_profiles:
            message = f"its document has the profile `{profile}`, which `readerProfiles` leaves out"
            left_out = ManifestError(message, row.lines[""], Category.PRIMITIVE_MISSING)
            return replace(_broken(name, group, manifest.file, left_out), is_unsupported=True)
        expectation = replace(expectation, is_extended=profile == "extended")
    return Case(
        id=name,
        spec=SPEC,
        spec_version=manifest.edition.version,
        group=group,
        file=str(manifest.file),
        line=row.lines[""],
        scenario=msgspec.to_builtins(row.scenario),
        expectation=expectation,
        control=control_for(row.scenario),
        needs=row.scenario.needs,
    )


def _broken(name: str, group: str, file: Path, error: ManifestError) -> BrokenCase:
    refusal = CaseError(error.category, str(error))
    return BrokenCase(id=name, spec=SPEC, group=group, file=str(file), line=error.line, error=refusal)
