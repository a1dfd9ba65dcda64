"""Many fixtures read at once, for the commands that look across a suite."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from conformkit.runner.cases import LoadOptions
from conformkit.suites.openarmature.homes.directory import Directory
from conformkit.suites.openarmature.load import FixtureCase, read_fixture
from conformkit.suites.openarmature.problems import FixtureError, KeyPath, Problem
from conformkit.suites.openarmature.split import Use


@dataclass(frozen=True, eq=False)
class Fixture:
    """One with `faults` of the whole file has no cases."""

    file: Path
    directory: Directory
    cases: Sequence[FixtureCase] = ()
    faults: Sequence[Problem] = ()

    def line(self, path: KeyPath) -> int:
        return self.cases[0].written.document.locate(path).line

    def uses(self) -> Iterator[Use]:
        """Each once, though a key beside `cases:` belongs to every case."""
        return iter({use.path: use for case in self.cases for use in case.split.uses}.values())


def survey(files: Sequence[Path], options: LoadOptions) -> list[Fixture]:
    directories = {folder: Directory(folder, options.capability) for folder in {file.parent for file in files}}
    return [_read(file, directories[file.parent], options) for file in files]


def _read(file: Path, directory: Directory, options: LoadOptions) -> Fixture:
    try:
        return Fixture(file, directory, read_fixture(file, options))
    except FixtureError as error:
        return Fixture(file, directory, faults=error.problems)
