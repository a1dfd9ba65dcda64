"""Finding manifests, and reading them. Only discovery is imported up front, since every run pays for that."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from conformkit.builtin import is_builtin
from conformkit.runner.cases import BrokenCase, Case, LoadOptions
from conformkit.runner.findings import Finding
from conformkit.runner.topics import FixedGlossary, Glossary
from conformkit.runner.versions import Dated, SuiteVersion
from conformkit.suites.judgment_pack.projects import CONFIGURATION, is_configuration, is_of_project, with_projects
from conformkit.suites.judgment_pack.scenario import NEWEST, OLDEST, SPEC

if TYPE_CHECKING:
    from conformkit.changes.contents import Contents
    from conformkit.suites.judgment_pack.manifest import Manifest

_USUAL_NAMES = ("manifest.json", "cases.json")
_AN_EXPECTATION = re.compile(rb'"expected(?:Disposition|ErrorClass|Result)"\s*:')
_OTHER_MANIFEST = re.compile(rb'"(?:icons|start_url|manifest_version|expectedKeyword)"\s*:')
"""That of a web app, or one of those with which upstream tests its own manifests' schemas."""
_NOT_CORE = {"conformance": ("dialect", "policy", "witness", "workflow"), "fixtures": ("historical-compatibility",)}
"""Folders of upstream's checkout, by parent, that hold its companion specs' vectors or manifests without packs."""
_CORE_SCHEMA = "schema/judgment-pack-core.schema.json"
_SNIFFED_BYTES = 2**20


def manifests_under(path: Path) -> Sequence[Path]:
    if not path.is_dir():
        return [path] if path.suffix.lower() == ".json" else []
    files = sorted(_json_files(path), key=lambda file: (len(file.parts), file))
    return with_projects(list(filter(_is_manifest, files)), [file for file in files if file.name == CONFIGURATION])


def is_manifest_or_pack(file: Path) -> bool:
    with file.open("rb") as stream:
        return file.suffix.lower() == ".json" and (
            _is_manifest(file) or is_configuration(file) or b'"specVersion"' in stream.read(_SNIFFED_BYTES)
        )


def _json_files(root: Path) -> Iterator[Path]:
    for folder, folders, names in os.walk(root):
        skipped = ("node_modules", *_foreign_folders(Path(folder).absolute()))
        folders[:] = [name for name in folders if not name.startswith(".") and name not in skipped]
        yield from (Path(folder, name) for name in names if name.endswith(".json") and ".schema." not in name)


def _foreign_folders(folder: Path) -> Sequence[str]:
    """Only in a checkout of the spec: a user's own `conformance/policy` is none of upstream's."""
    names = _NOT_CORE.get(folder.name, ())
    return names if names and any((root / _CORE_SCHEMA).is_file() for root in folder.parents[:2]) else ()


def _is_manifest(file: Path) -> bool:
    """A file with a usual name counts however broken it is, so that its rows cannot drop out of a run unnoticed."""
    if not file.is_file():
        return file.name in _USUAL_NAMES
    with file.open("rb") as stream:
        head = stream.read(_SNIFFED_BYTES)
    if file.name in _USUAL_NAMES:
        return bool(_AN_EXPECTATION.search(head)) or not _OTHER_MANIFEST.search(head)
    return bool(_AN_EXPECTATION.search(head.replace(b"\0", b"")))


class ManifestSuite:
    """Judgment Pack manifests and projects, read under one set of options. Each file is read once."""

    def __init__(self, options: LoadOptions) -> None:
        self._options = options
        self._loaded: dict[Path, tuple[str, Sequence[Case | BrokenCase]]] = {}

    def version_of(self, file: Path) -> SuiteVersion:
        """A project's is that of its packs."""
        return SuiteVersion(self._load(file)[0])

    def load(self, file: Path) -> Sequence[Case | BrokenCase]:
        return self._load(file)[1]

    def lint(self, files: Sequence[Path]) -> Iterable[Finding]:
        from conformkit.suites.judgment_pack.lint import lint_manifests
        from conformkit.suites.judgment_pack.manifest import ManifestError
        from conformkit.suites.judgment_pack.rules import SHAPE

        manifests = []
        for file in files:
            if is_of_project(file, self._options.pack):
                broken = (case for case in self.load(file) if isinstance(case, BrokenCase) and not case.is_unsupported)
                yield from (SHAPE.at(case.file, case.line, case.error.message) for case in broken)
                continue
            try:
                manifests.append(self._read(file))
            except ManifestError as error:
                yield SHAPE.at(str(file), error.line, str(error))
        yield from lint_manifests(manifests)

    def contents(self, files: Sequence[Path]) -> "Contents":
        from conformkit.changes.contents import Contents
        from conformkit.runner.collection import load_file
        from conformkit.suites.judgment_pack.contents import row_contents

        return Contents([row for file in files for row in row_contents(load_file(SPEC, self, file))])

    def glossary(self, files: Sequence[Path]) -> Glossary:
        from conformkit.suites.judgment_pack.explain import ERROR_CLASS_TOPICS

        return FixedGlossary(ERROR_CLASS_TOPICS)

    def _load(self, file: Path) -> tuple[str, Sequence[Case | BrokenCase]]:
        if file not in self._loaded:
            is_project = is_of_project(file, self._options.pack)
            version, cases = self._load_project(file) if is_project else self._load_manifest(file)
            if self._options.thorough or is_builtin(file):
                cases = [replace(case, held_to_laws=True) if isinstance(case, Case) else case for case in cases]
            self._loaded[file] = version, cases
        return self._loaded[file]

    def _load_project(self, file: Path) -> tuple[str, Sequence[Case | BrokenCase]]:
        from conformkit.suites.judgment_pack.projects.load import load_project

        cases = load_project(file, self._options.pack)
        return next((case.spec_version for case in cases if case.spec_version), OLDEST), cases

    def _load_manifest(self, file: Path) -> tuple[str, Sequence[Case | BrokenCase]]:
        from conformkit.suites.judgment_pack.load import cases_of, unreadable
        from conformkit.suites.judgment_pack.manifest import ManifestError, VersionError

        try:
            manifest = self._read(file)
        except ManifestError as error:
            version = error.version if isinstance(error, VersionError) else self._options.spec_version or OLDEST
            return version, [unreadable(file, error)]
        return manifest.edition.version, cases_of(manifest)

    def _read(self, file: Path) -> "Manifest":
        """A built-in manifest holds from its own `specVersion` on, up to its `until`. Elsewhere it has no rows."""
        from conformkit.suites.judgment_pack.edition import nearest
        from conformkit.suites.judgment_pack.manifest import read_manifest

        named = self._options.spec_version
        if not is_builtin(file):
            return read_manifest(file, named)
        manifest, edition = read_manifest(file), nearest(named or dict(self._options.targets).get(SPEC, NEWEST))
        if Dated(since=manifest.edition.version, until=manifest.header.get("until")).stands_in(edition.version):
            return manifest.redeclared(edition)
        return replace(manifest, edition=edition, rows=())
