"""Finding manifests, and reading them. Only discovery is imported up front, since every run pays for that."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from conformkit.runner.cases import BrokenCase, Case
from conformkit.runner.findings import Finding
from conformkit.runner.topics import FixedGlossary, Glossary
from conformkit.runner.versions import SuiteVersion
from conformkit.suites.judgment_pack.projects import CONFIGURATION, is_configuration, is_of_project, with_projects
from conformkit.suites.judgment_pack.scenario import SPEC

if TYPE_CHECKING:
    from conformkit.changes.contents import Contents

_USUAL_NAMES = ("manifest.json", "cases.json")
_AN_EXPECTATION = re.compile(rb'"expected(?:Disposition|ErrorClass|Result)"\s*:')
_WEB_MANIFEST = re.compile(rb'"(?:icons|start_url|manifest_version)"\s*:')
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
        folders[:] = [name for name in folders if not name.startswith(".") and name != "node_modules"]
        yield from (Path(folder, name) for name in names if name.endswith(".json") and ".schema." not in name)


def _is_manifest(file: Path) -> bool:
    """A file with a usual name counts however broken it is, so that its rows cannot drop out of a run unnoticed."""
    if not file.is_file():
        return file.name in _USUAL_NAMES
    with file.open("rb") as stream:
        head = stream.read(_SNIFFED_BYTES)
    if file.name in _USUAL_NAMES:
        return not _WEB_MANIFEST.search(head)
    return bool(_AN_EXPECTATION.search(head.replace(b"\0", b"")))


class ManifestSuite:
    """Judgment Pack manifests, as the runner reads them. `pack` is the file to hold matrices to."""

    def __init__(self, pack: str | None = None) -> None:
        self._pack = pack

    def version_of(self, file: Path) -> SuiteVersion:
        """A project's is that of its packs."""
        cases = self.load(file) if is_of_project(file, self._pack) else ()
        return SuiteVersion(next((case.spec_version for case in cases if case.spec_version), "0.2.0-draft"))

    def load(self, file: Path) -> Sequence[Case | BrokenCase]:
        from conformkit.suites.judgment_pack.load import load_file

        if is_of_project(file, self._pack):
            from conformkit.suites.judgment_pack.projects.load import load_project

            return load_project(file, self._pack)
        return load_file(file)

    def lint(self, files: Sequence[Path]) -> Iterable[Finding]:
        from conformkit.suites.judgment_pack.lint import lint_files
        from conformkit.suites.judgment_pack.rules import SHAPE

        projects = [file for file in files if is_of_project(file, self._pack)]
        yield from lint_files([file for file in files if file not in projects])
        for case in (case for file in projects for case in self.load(file)):
            if isinstance(case, BrokenCase) and not case.is_unsupported:
                yield SHAPE.at(case.file, case.line, case.error.message)

    def contents(self, files: Sequence[Path]) -> "Contents":
        from conformkit.changes.contents import Contents
        from conformkit.runner.collection import load_file
        from conformkit.suites.judgment_pack.contents import row_contents

        return Contents([row for file in files for row in row_contents(load_file(SPEC, self, file))])

    def glossary(self, files: Sequence[Path]) -> Glossary:
        from conformkit.suites.judgment_pack.explain import ERROR_CLASS_TOPICS

        return FixedGlossary(ERROR_CLASS_TOPICS)
