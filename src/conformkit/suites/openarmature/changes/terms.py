"""A suite's vocabulary: the names that it uses or that §5 has an entry for, each with all that defines it."""

from collections.abc import Iterator, Sequence

from conformkit.changes.contents import Term
from conformkit.suites.openarmature.fixture.homes.definitions import Cue
from conformkit.suites.openarmature.fixture.homes.directory import Directory
from conformkit.suites.openarmature.fixture.homes.survey import Usage, usages_in
from conformkit.suites.openarmature.fixture.homes.texts import Home
from conformkit.suites.openarmature.fixture.load import Fixture

_KINDS = ("directive", "key", "claim")


def terms_of(fixtures: Sequence[Fixture]) -> list[Term]:
    directories = list(dict.fromkeys(fixture.directory for fixture in fixtures))
    usages: dict[str, list[Usage]] = {}
    for usage in usages_in(fixtures):
        usages.setdefault(usage.name, []).append(usage)
    entries: dict[str, list[Home]] = {}
    for name, home in (found for directory in directories for found in _entries(directory)):
        entries.setdefault(name, []).append(home)
    return [_term(name, usages.get(name, []), entries.get(name, [])) for name in {**entries, **usages}]


def _entries(directory: Directory) -> Iterator[tuple[str, Home]]:
    """Those that hold whether or not a fixture uses the name. A note has many bullets that are about something else."""
    directives = {entry.name for entry in directory.edition.vocabulary}
    for text in (directory.section_five, *directory.notes()):
        is_prose = text is directory.section_five or text.file.lower().endswith(".md")
        for name in (name for name in text.homes if is_prose or name in directives):
            yield from ((name, home) for home in text.homes[name] if home.cue <= Cue.HEADWORD and home.text)


def _term(name: str, usages: Sequence[Usage], entries: Sequence[Home]) -> Term:
    """A key or a claim that is only part of another's definition has none of its own, or each edit would touch all."""
    homes = list(entries)
    for usage in usages:
        held = (home for home in (usage.standing.general, *usage.standing.notes) if home and home.text)
        homes += (home for home in held if usage.kind == "directive" or _is_its_own(home))
    by_passage = {(home.file, home.passage): home for home in sorted(homes, key=lambda home: -home.cue)}
    ranked = sorted(by_passage.values(), key=lambda home: (not home.section, home.cue, home.file, home.line))
    kind = min((usage.kind for usage in usages), key=_KINDS.index, default="directive")
    users = {fixture for usage in usages for fixture in usage.users}
    return Term(name, kind, len(users), tuple(home.definition for home in ranked))


def _is_its_own(home: Home) -> bool:
    return home.cue <= Cue.HEADWORD or (home.cue is Cue.SUBJECT and not home.section and not home.place.within)
