"""OpenArmature fixtures, read under one set of options."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from conformkit.runner.cases import BrokenCase, Case, LoadOptions
from conformkit.runner.findings import Finding
from conformkit.runner.topics import Glossary
from conformkit.suites.openarmature.edition import edition_of
from conformkit.suites.openarmature.fixture.homes.directory import Directory
from conformkit.suites.openarmature.fixture.load import Fixture, load
from conformkit.suites.openarmature.scenario import SPEC_VERSION


class FixtureSuite:
    """What it learns of a folder it keeps, so one lasts for one command."""

    def __init__(self, options: LoadOptions) -> None:
        self._options = options
        self._directories: dict[Path, Directory] = {}

    def load(self, file: Path) -> Sequence[Case | BrokenCase]:
        return load(file, self._directory(file.parent), self._options)

    def lint(self, files: Sequence[Path]) -> Iterable[Finding]:
        from conformkit.suites.openarmature.lint import lint_fixtures

        return lint_fixtures(self.survey(files), self._options)

    def glossary(self, files: Sequence[Path]) -> Glossary:
        from conformkit.suites.openarmature.explain import FixtureGlossary

        return FixtureGlossary(edition_of(SPEC_VERSION, self._options.plugins), lambda: self.survey(files))

    def survey(self, files: Sequence[Path]) -> list[Fixture]:
        """The files as they are written, for the commands that look across a suite."""
        return [Fixture.read(file, self._directory(file.parent), self._options) for file in files]

    def _directory(self, folder: Path) -> Directory:
        if folder not in self._directories:
            edition = edition_of(SPEC_VERSION, self._options.plugins)
            self._directories[folder] = Directory(folder, edition, self._options.capability)
        return self._directories[folder]
