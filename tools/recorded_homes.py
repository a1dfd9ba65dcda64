"""The record of the public corpus: where it defines each directive, and the legacy list."""

import json
import re
from pathlib import Path

import msgspec

from conformkit.runner.cases import LoadOptions
from conformkit.suites.openarmature.fixture.folders import fixtures_under
from conformkit.suites.openarmature.fixture.homes.definitions import Cue
from conformkit.suites.openarmature.fixture.homes.directory import Directory, surest
from conformkit.suites.openarmature.fixture.homes.recorded import Recorded, RecordedDirectory
from conformkit.suites.openarmature.fixture.homes.survey import usages_in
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
    """The legacy list also has the directory's own directives that a note only mentions and no fixture uses."""
    vocabulary = directory.edition.vocabulary
    usages = [usage for usage in usages_in(fixtures) if usage.entry]
    beyond = [usage for usage in usages if not vocabulary.section_of(usage.entry)]
    homes = {usage.name: usage.standing.notes[0] for usage in reversed(beyond) if usage.standing.notes}
    legacy = {usage.name for usage in beyond} - homes.keys()
    own = {each.name for each in vocabulary if vocabulary.capability_of(each) == directory.name}
    for name in own - {each.name for each in vocabulary if vocabulary.section_of(each)} - homes.keys() - legacy:
        if (home := surest(directory.in_own_notes(name))) and home.cue >= Cue.DETAIL:
            legacy.add(name)
        elif home:
            homes[name] = home
    users: dict[str, set[Path]] = {}
    for usage in usages:
        users.setdefault(usage.name, set()).update(fixture.file for fixture in usage.users)
    return RecordedDirectory(
        notes={name: Home(Path(home.file).relative_to(corpus).as_posix(), home.line) for name, home in homes.items()},
        legacy=tuple(sorted(legacy)),
        users={name: len(files) for name, files in users.items()},
    )
