"""The rules on where directives are defined (proposals 0107 and 0120)."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from msgspec.structs import replace

from conformkit.changes.wording import contrast
from conformkit.runner.findings import Finding, Rule
from conformkit.suites.openarmature.fixture.entries import Entry
from conformkit.suites.openarmature.fixture.homes.admission import is_in_doubt, unimplemented_home, why_unknown
from conformkit.suites.openarmature.fixture.homes.definitions import Cue
from conformkit.suites.openarmature.fixture.homes.directory import Directory, surest
from conformkit.suites.openarmature.fixture.homes.places import Site
from conformkit.suites.openarmature.fixture.homes.standing import standing_of
from conformkit.suites.openarmature.fixture.homes.survey import Usage, usages_in
from conformkit.suites.openarmature.fixture.homes.texts import Home
from conformkit.suites.openarmature.fixture.load import Fixture, FixtureCase
from conformkit.suites.openarmature.fixture.problems import UnknownDirective
from conformkit.suites.openarmature.fixture.vocabulary import Vocabulary
from conformkit.suites.openarmature.lint import rules


class HomeCheck:
    def __init__(self, fixtures: Sequence[Fixture], *, strict: bool) -> None:
        self._fixtures = fixtures
        self._strict = strict

    def findings(self) -> Iterator[Finding]:
        beyond_the_spec: dict[Entry, list[Usage]] = {}
        for usage in usages_in(self._fixtures):
            if usage.entry:
                yield from self._placed(usage, usage.entry)
                beyond_the_spec.setdefault(usage.entry, []).extend([] if usage.standing.general else [usage])
            elif usage.kind != "directive":
                yield from _left_to_notes(usage)
        yield from (finding for usages in beyond_the_spec.values() for finding in _shared(usages))
        for fixture in self._fixtures:
            for case in fixture.cases:
                unknown = (problem for problem in case.split.problems if isinstance(problem, UnknownDirective))
                yield from (self._unknown(problem, case, fixture) for problem in unknown)

    def _placed(self, usage: Usage, entry: Entry) -> Iterator[Finding]:
        general, notes = usage.standing.general, usage.standing.own_notes
        if general and notes:
            yield _at_note(rules.TWO_HOMES, usage, notes[0], "\n".join(_both_homes(usage.name, general, notes[0])))
        elif not general and (note := usage.standing.home):
            yield _only_noted(usage, note)
        elif not general:
            yield from self._homeless(usage, entry)
            # In a checkout from before its lift, the headers may only cite a directive, and never have defined it.
            if usage.standing.mention and usage.directory.edition.vocabulary.section_of(entry):
                yield _only_mentioned(usage, usage.standing.mention)

    def _homeless(self, usage: Usage, entry: Entry) -> Iterator[Finding]:
        directory, standing, mention = usage.directory, usage.standing, usage.standing.mention
        foreign = self._foreign(standing.site, entry, directory)
        if directory.is_legacy(usage.name) and not self._strict:
            rule = rules.LEGACY_FOREIGN_DIRECTIVE if foreign else rules.LEGACY_DIRECTIVE
            # It does not run on an aside, so to quote one would only mislead.
            standing = replace(standing, mention=None) if mention and mention.cue is Cue.LOOSE else standing
        elif is_in_doubt(standing, entry, directory) and not self._strict:
            rule = rules.DOUBTFUL_HOME
        else:
            rule = rules.FOREIGN_DIRECTIVE if foreign else rules.UNDEFINED_DIRECTIVE
        message = foreign or standing.why_homeless(directory.name)
        return (rule.at(str(fixture.file), line, message, subject=usage.name) for fixture, line in usage.users.items())

    def _unknown(self, problem: UnknownDirective, case: FixtureCase, fixture: Fixture) -> Finding:
        site, directory = case.split.site_of(problem.path), fixture.directory
        standing = standing_of(site, None, directory)
        rule, message = rules.UNDEFINED_DIRECTIVE, why_unknown(problem, standing, directory)
        if home := unimplemented_home(problem, standing, directory):
            rule = rules.UNIMPLEMENTED_DIRECTIVE
            message = f"`{site.name}` is defined, but nothing implements it.\n{home.quoted}"
        elif not (problem.misplaced or site.inside) and (foreign := self._foreign(site, None, directory)):
            rule, message = rules.FOREIGN_DIRECTIVE, foreign
        return rule.at(str(fixture.file), problem.line, message, subject=site.name)

    def _foreign(self, site: Site, entry: Entry | None, directory: Directory) -> str | None:
        for other, home in self._defined_elsewhere(site, directory):
            if other != directory.name and (not entry or _is_about(entry, home, other, directory.edition.vocabulary)):
                return f"`{site.name}` is defined only in another directory, {other}.\n{home.quoted}"
        return None

    def _defined_elsewhere(self, site: Site, directory: Directory) -> Iterator[tuple[str, Home]]:
        for other in self._directories:
            yield from ((other.name, home) for home in standing_of(site, None, other).notes[:1] if home.text)
        if not directory.adapter_spec:
            records = directory.edition.homes.directories.items()
            yield from ((other, record.notes[site.name]) for other, record in records if site.name in record.notes)

    @cached_property
    def _directories(self) -> list[Directory]:
        """Those being linted, and the rest of their checkouts."""
        linted = dict.fromkeys(fixture.directory for fixture in self._fixtures)
        return [*linted, *{other.folder: other for directory in linted for other in directory.neighbours()}.values()]


def _subject(usage: Usage) -> str:
    kind = {"directive": "", "key": "The key ", "claim": "The claim "}[usage.kind]
    inside = f" {usage.standing.site}" if usage.kind == "key" else ""
    users = f"{len(usage.users)} fixture{'s' * (len(usage.users) != 1)} of {usage.directory.name}"
    return f"{kind}`{usage.name}`{inside}, used by {users},"


def _at_note(rule: Rule, usage: Usage, note: Home, message: str) -> Finding:
    """At the note, or at the first use if the note is only on record."""
    fixture, line = next(iter(usage.users.items()))
    place = (note.file, note.line) if note.text else (str(fixture.file), line)
    return rule.at(*place, message, subject=usage.name)


def _both_homes(name: str, general: Home, note: Home) -> Iterator[str]:
    yield from (f"`{name}` has two homes.", general.quoted, note.quoted)
    if general.passage and note.passage:
        sides = contrast(name, note.definition, general.definition)
        points = {f"§{general.section}": str(sides.only_new), "the note": str(sides.only_old)}
        yield from (f"Only {home} has: {only}" for home, only in points.items() if only)


def _left_to_notes(usage: Usage) -> Iterator[Finding]:
    """The rest of the header-only audit: the keys inside directives, and the claims, that §5 leaves to the notes.

    A key that holds a plain value goes with the directive around it, unless a note gives it an entry of its own.
    """
    standing = usage.standing
    if not usage.directory.adapter_spec or standing.general or _is_named_in_section_five(usage):
        return
    if note := next((home for home in standing.notes if _is_entry_of(usage, home)), None):
        yield _only_noted(usage, note)
    elif (usage.kind == "claim" or usage.is_nested) and not any(home.place.within for home in standing.notes):
        yield from [_only_mentioned(usage, mention)] if (mention := _mention(usage)) else ()


def _is_named_in_section_five(usage: Usage) -> bool:
    """Any use of the word counts. If it heads an entry for another position, only one in its owner's section does."""
    five, name, namesake = usage.directory.section_five, usage.name, usage.standing.elsewhere
    if not (namesake and namesake.section and namesake.cue <= Cue.HEADWORD and usage.is_nested):
        return name in five.words or bool(five.covering(name))
    owner = surest(five.defining(usage.standing.site.inside))
    return any(owner and home.section == owner.section for home in five.homes.get(name, ()))


def _only_noted(usage: Usage, note: Home) -> Finding:
    message = f"{_subject(usage)} has its only home in a note.\n{note.quoted}"
    return _at_note(rules.NOTE_ONLY_DIRECTIVE, usage, note, message)


def _only_mentioned(usage: Usage, mention: Home) -> Finding:
    namesake = usage.standing.elsewhere
    lack = f"is not the one that §{namesake.section} defines" if namesake and namesake.section else "is not in §5"
    message = f"{_subject(usage)} {lack}, and has no entry in a note, though one mentions it.\n{mention.quoted}"
    return _at_note(rules.NOTE_ONLY_DIRECTIVE, usage, mention, message)


def _is_entry_of(usage: Usage, home: Home) -> bool:
    """A key's name means many things. An entry that gives it no place counts only in a fixture that uses the key."""
    is_directive = usage.directory.edition.vocabulary.positions_of(usage.name, usage.directory.name)
    is_near = usage.kind == "claim" or (not is_directive and any(home.file == str(user.file) for user in usage.users))
    return home.cue <= Cue.SUBJECT and bool(home.place.within or is_near)


def _mention(usage: Usage) -> Home | None:
    """A line that names it, for choice in a fixture that uses it. An ordinary word must be code in some note."""
    notes = sorted(usage.directory.notes(), key=lambda note: all(note.file != str(user.file) for user in usage.users))
    as_code = re.compile(rf"`{re.escape(usage.name)}[`:]")
    if "_" not in usage.name and not any(as_code.search(line) for note in notes for line in note.lines):
        return None
    return next((home for note in notes if (home := note.first_line_with(usage.name))), None)


def _is_about(entry: Entry, home: Home, directory: str, vocabulary: Vocabulary) -> bool:
    """Whether that directory's note means this entry. A name such as `config` means many things."""
    owners = {other: vocabulary.capability_of(other) for other in vocabulary if other.name == entry.name}
    return owners.get(entry) == directory or (len(owners) < 2 and home.cue <= Cue.HEADWORD)


def _shared(usages: list[Usage]) -> Iterator[Finding]:
    capabilities = sorted({usage.directory.name for usage in usages})
    if len(capabilities) > 1 and (defined := next((usage for usage in usages if usage.standing.notes), None)):
        message = f"`{defined.name}` belongs in §5, since {' and '.join(capabilities)} use it."
        yield _at_note(rules.SHARED_DIRECTIVE, defined, defined.standing.notes[0], message)
