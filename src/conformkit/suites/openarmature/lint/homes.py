"""The rules on where directives are defined (proposals 0107 and 0120)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from conformkit.runner.findings import Finding, Rule
from conformkit.suites.openarmature.fixture.entries import Entry
from conformkit.suites.openarmature.fixture.homes.admission import unimplemented_home
from conformkit.suites.openarmature.fixture.homes.definitions import Cue
from conformkit.suites.openarmature.fixture.homes.directory import Directory, needs_home, surest
from conformkit.suites.openarmature.fixture.homes.texts import Home
from conformkit.suites.openarmature.fixture.load import Fixture
from conformkit.suites.openarmature.fixture.problems import UnknownDirective
from conformkit.suites.openarmature.fixture.vocabulary import Vocabulary
from conformkit.suites.openarmature.lint import rules

# By whether the pair is on the legacy list, and whether another directory defines it.
_HOMELESS = {
    (False, False): rules.UNDEFINED_DIRECTIVE,
    (False, True): rules.FOREIGN_DIRECTIVE,
    (True, False): rules.LEGACY_DIRECTIVE,
    (True, True): rules.LEGACY_FOREIGN_DIRECTIVE,
}


@dataclass(frozen=True)
class _Usage:
    """One directive in one directory. `users` has the first line of each fixture that uses it."""

    directory: Directory
    entry: Entry
    users: dict[Fixture, int]

    @cached_property
    def in_section_five(self) -> Home | None:
        return self.directory.in_section_five(self.entry.name, self.entry)

    @cached_property
    def in_note(self) -> Home | None:
        return surest(self.directory.in_notes(self.entry.name))

    def summary(self, rule: Rule, message: str) -> Finding:
        """At the note, or at the first use if the note is only on record."""
        fixture, line = next(iter(self.users.items()))
        note = self.in_note
        place = (note.file, note.line) if note and note.text else (str(fixture.file), line)
        return rule.at(*place, message, subject=self.entry.name)


class HomeCheck:
    def __init__(self, fixtures: Sequence[Fixture], *, strict: bool) -> None:
        self._fixtures = fixtures
        self._strict = strict

    def findings(self) -> Iterator[Finding]:
        noted: dict[Entry, list[_Usage]] = {}
        for usage in self._usages():
            yield from self._placed(usage)
            if not usage.in_section_five:
                noted.setdefault(usage.entry, []).append(usage)
        yield from (finding for usages in noted.values() for finding in _shared(usages))
        for fixture in self._fixtures:
            problems = (problem for case in fixture.cases for problem in case.split.problems)
            yield from (self._unknown(each, fixture) for each in problems if isinstance(each, UnknownDirective))

    def _usages(self) -> list[_Usage]:
        users: dict[tuple[Directory, Entry], dict[Fixture, int]] = {}
        for fixture in self._fixtures:
            for use in fixture.uses():
                if use.entry and needs_home(use.entry):
                    users.setdefault((fixture.directory, use.entry), {}).setdefault(fixture, fixture.line(use.path))
        return [_Usage(*key, lines) for key, lines in users.items()]

    def _placed(self, usage: _Usage) -> Iterator[Finding]:
        name, general, note = usage.entry.name, usage.in_section_five, usage.in_note
        if general and note:
            yield usage.summary(rules.TWO_HOMES, f"`{name}` has two homes.\n{general.quoted}\n{note.quoted}")
        elif note:
            users = f"{len(usage.users)} fixture{'s' * (len(usage.users) != 1)} of {usage.directory.name}"
            message = f"`{name}`, used by {users}, has its only home in a note.\n{note.quoted}"
            yield usage.summary(rules.NOTE_ONLY_DIRECTIVE, message)
        elif not general:
            yield from self._homeless(usage)

    def _homeless(self, usage: _Usage) -> Iterator[Finding]:
        name, directory = usage.entry.name, usage.directory
        foreign = self._foreign(name, usage.entry, directory)
        rule = _HOMELESS[directory.is_legacy(name) and not self._strict, bool(foreign)]
        message = foreign or f"`{name}` is defined neither in §5 nor in a harness note of {directory.name}."
        return (rule.at(str(fixture.file), line, message, subject=name) for fixture, line in usage.users.items())

    def _unknown(self, problem: UnknownDirective, fixture: Fixture) -> Finding:
        rule, message = rules.UNDEFINED_DIRECTIVE, problem.message
        if home := unimplemented_home(problem, fixture.directory):
            rule = rules.UNIMPLEMENTED_DIRECTIVE
            message = f"`{problem.name}` is defined, but nothing implements it.\n{home.quoted}"
        elif not problem.misplaced and (foreign := self._foreign(problem.name, None, fixture.directory)):
            rule, message = rules.FOREIGN_DIRECTIVE, foreign
        return rule.at(str(fixture.file), problem.line, message, subject=problem.name)

    def _foreign(self, name: str, entry: Entry | None, directory: Directory) -> str | None:
        for other, home in self._defined_elsewhere(name, directory):
            if entry is None or _is_about(entry, home, other, directory.edition.vocabulary):
                return f"`{name}` is defined only in another directory, {other}.\n{home.quoted}"
        return None

    def _defined_elsewhere(self, name: str, directory: Directory) -> Iterator[tuple[str, Home]]:
        for other in self._directories:
            if home := surest(other.in_own_notes(name)):
                yield other.name, home
        if not directory.adapter_spec:
            records = directory.edition.homes.directories.items()
            yield from ((other, record.notes[name]) for other, record in records if name in record.notes)

    @cached_property
    def _directories(self) -> list[Directory]:
        """Those being linted, and the rest of their checkouts."""
        linted = dict.fromkeys(fixture.directory for fixture in self._fixtures)
        return [*linted, *{other.folder: other for directory in linted for other in directory.neighbours()}.values()]


def _is_about(entry: Entry, home: Home, directory: str, vocabulary: Vocabulary) -> bool:
    """Whether that directory's note means this entry. A name such as `config` means many things."""
    owners = {other: vocabulary.capability_of(other) for other in vocabulary if other.name == entry.name}
    return owners.get(entry) == directory or (len(owners) < 2 and home.cue is Cue.HEADWORD)


def _shared(usages: list[_Usage]) -> Iterator[Finding]:
    capabilities = sorted({usage.directory.name for usage in usages})
    if len(capabilities) > 1 and (defined := next((usage for usage in usages if usage.in_note), None)):
        message = f"`{defined.entry.name}` belongs in §5, since {' and '.join(capabilities)} use it."
        yield defined.summary(rules.SHARED_DIRECTIVE, message)
