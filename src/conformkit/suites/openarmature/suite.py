"""OpenArmature fixtures, read under one set of options."""

from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from conformkit.builtin import is_builtin
from conformkit.runner.cases import BrokenCase, Case, LoadOptions
from conformkit.runner.findings import Finding
from conformkit.runner.topics import Glossary
from conformkit.runner.versions import SuiteVersion
from conformkit.suites.openarmature.edition import edition_of
from conformkit.suites.openarmature.fixture.detection import nearest, read_as, root_of, version_told_by
from conformkit.suites.openarmature.fixture.homes.directory import Directory
from conformkit.suites.openarmature.fixture.load import Fixture, load
from conformkit.suites.openarmature.scenario import NEWEST, SPEC

if TYPE_CHECKING:
    from conformkit.changes.contents import Contents


class FixtureSuite:
    """What it learns of a folder it keeps, so one lasts for one command."""

    def __init__(self, options: LoadOptions) -> None:
        self._options = options
        self._directories: dict[Path, Directory] = {}
        self._versions: dict[Path, SuiteVersion] = {}
        self._told = cache(version_told_by)

    def version_of(self, file: Path) -> SuiteVersion:
        if file.parent not in self._versions:
            self._versions[file.parent] = self._detect(file.parent)
        return self._versions[file.parent]

    def load(self, file: Path) -> Sequence[Case | BrokenCase]:
        return load(file, self._directory(file), self._options)

    def lint(self, files: Sequence[Path]) -> Iterable[Finding]:
        from conformkit.suites.openarmature.lint import lint_fixtures

        return lint_fixtures(self.survey(files), self._options)

    def contents(self, files: Sequence[Path]) -> "Contents":
        from conformkit.suites.openarmature.changes import contents_of

        return contents_of(self.survey(files), self._options)

    def glossary(self, files: Sequence[Path]) -> Glossary:
        from conformkit.suites.openarmature.explain import FixtureGlossary

        version = self.version_of(files[0]).version if files else self._options.spec_version or NEWEST
        return FixtureGlossary(edition_of(version, self._options.plugins), lambda: self.survey(files))

    def survey(self, files: Sequence[Path]) -> list[Fixture]:
        """The files as they are written, for the commands that look across a suite."""
        return [Fixture.read(file, self._directory(file), self._options) for file in files]

    def _detect(self, folder: Path) -> SuiteVersion:
        if named := self._options.spec_version:
            return read_as(named)
        if is_builtin(folder):
            return SuiteVersion(nearest(dict(self._options.targets).get(SPEC, NEWEST).removeprefix("v")))
        return read_as(self._told(root_of(folder)))

    def _directory(self, file: Path) -> Directory:
        if file.parent not in self._directories:
            edition = edition_of(self.version_of(file).version, self._options.plugins)
            self._directories[file.parent] = Directory(file.parent, edition, self._options.capability)
        return self._directories[file.parent]
