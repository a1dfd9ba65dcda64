"""The record of the public corpus: where it defines each directive, and the legacy list."""

import json
import re
from pathlib import Path

import msgspec

from conformkit.runner.cases import LoadOptions
from conformkit.suites.openarmature.fixture.folders import fixtures_under
from conformkit.suites.openarmature.fixture.homes.directory import Directory, needs_home, surest
from conformkit.suites.openarmature.fixture.homes.recorded import Recorded, RecordedDirectory
from conformkit.suites.openarmature.fixture.homes.texts import Home, Text
from conformkit.suites.openarmature.fixture.load import Fixture
from conformkit.suites.openarmature.suite import FixtureSuite


def record_of(corpus: Path) -> str:
    """A directive counts as used whether the fixture writes it or an erratum adds it."""
    files = fixtures_under(corpus)
    fixtures = [each for errata in (True, False) for each in FixtureSuite(LoadOptions(errata=errata)).survey(files)]
    directories = {fixture.directory.name: fixture.directory for fixture in fixtures}
    records = {
        name: _directory(directory, [each for each in fixtures if each.directory.name == name], corpus)
        for name, directory in directories.items()
    }
    record = Recorded(_terms(fixtures[0].directory.section_five), records)
    text = json.dumps(msgspec.to_builtins(record), indent=1, sort_keys=True)
    return (
        re.sub(r'\{\s+("(?:5\.\d+|file)":[^{}]*?)\s+\}', lambda leaf: f"{{{' '.join(leaf[1].split())}}}", text) + "\n"
    )


def _terms(text: Text) -> dict[str, dict[str, int]]:
    terms: dict[str, dict[str, int]] = {}
    for name, homes in text.homes.items():
        for home in sorted(homes, key=lambda home: home.cue):
            terms.setdefault(name, {}).setdefault(home.section, home.line)
    return terms


def _directory(directory: Directory, fixtures: list[Fixture], corpus: Path) -> RecordedDirectory:
    vocabulary = directory.edition.vocabulary
    uses = [(use.entry, each.file) for each in fixtures for use in each.uses() if use.entry and needs_home(use.entry)]
    used = {entry.name for entry, _ in uses if not vocabulary.section_of(entry)}
    own = {each.name for each in vocabulary if vocabulary.capability_of(each) == directory.name}
    own -= {each.name for each in vocabulary if vocabulary.section_of(each)}
    homes = {name: home for name in used | own if (home := surest(directory.in_own_notes(name)))}
    users: dict[str, set[Path]] = {}
    for entry, file in uses:
        users.setdefault(entry.name, set()).add(file)
    return RecordedDirectory(
        notes={name: Home(Path(home.file).relative_to(corpus).as_posix(), home.line) for name, home in homes.items()},
        legacy=tuple(sorted(used - homes.keys())),
        users={name: len(files) for name, files in users.items()},
    )
