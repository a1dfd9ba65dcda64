"""What `explain` says of directives and claims."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import yaml

from conformkit.runner.driver import Json
from conformkit.runner.topics import Definition, Topic, law_topic
from conformkit.suites.openarmature.edition import Edition
from conformkit.suites.openarmature.fixture.entries import Entry
from conformkit.suites.openarmature.fixture.homes.directory import needs_home, records_of, surest
from conformkit.suites.openarmature.fixture.homes.places import Site
from conformkit.suites.openarmature.fixture.homes.standing import standing_of
from conformkit.suites.openarmature.fixture.homes.texts import Home
from conformkit.suites.openarmature.fixture.load import Fixture
from conformkit.suites.openarmature.fixture.outline import inner_keys, outline, sample
from conformkit.suites.openarmature.fixture.problems import KeyPath
from conformkit.suites.openarmature.fixture.shapes import Shape
from conformkit.suites.openarmature.judge.assertion import Assertion
from conformkit.suites.openarmature.judge.claims import Restatement
from conformkit.suites.openarmature.judge.expectation import descend
from conformkit.suites.openarmature.judge.match import Claim
from conformkit.suites.openarmature.judge.records import Read
from conformkit.suites.openarmature.scenario import CAPABILITIES

_LISTED_USERS = 5


class _Sighting(NamedTuple):
    fixture: Fixture
    path: KeyPath
    value: Json

    @property
    def site(self) -> Site | None:
        """It has none where it is no part of the vocabulary, but data of the same name."""
        for parts in (case.split for case in self.fixture.cases):
            if self.path in (*parts.inner_keys, *parts.claims, *(use.path for use in parts.uses)):
                return parts.site_of(self.path)
        return None

    @property
    def place(self) -> str:
        return f"{self.fixture.file}:{self.fixture.line(self.path)}"


class FixtureGlossary:
    """The vocabulary, with examples and users from the fixtures given."""

    def __init__(self, edition: Edition, read_fixtures: Callable[[], list[Fixture]]) -> None:
        self._edition = edition
        self._vocabulary = edition.vocabulary
        self._read_fixtures = read_fixtures

    def names(self) -> set[str]:
        inner = (path[-1] for entry in self._vocabulary for path, _ in inner_keys(entry.shape))
        claims = (name for capability in CAPABILITIES for name in self._edition.rulebook(capability).claims)
        return {*(entry.name for entry in (*self._vocabulary, *self._vocabulary.of_other_versions)), *inner, *claims}

    def topics(self, name: str) -> list[Topic]:
        """Keys inside directives are explained only when they hold a mapping, or when no directive has their name."""
        entries = [entry for entry in self._vocabulary if entry.name == name]
        entries.sort(key=lambda entry: CAPABILITIES.index(self._vocabulary.capability_of(entry)))
        directives = [self._directive(entry) for entry in entries]
        found = [
            *directives,
            *self._inner_keys(name, nested_only=bool(directives)),
            *self._claims(name),
            *self._laws(name),
        ]
        return found or list(self._of_other_versions(name)) or list(self._only_defined(name))

    def claimants(self, name: str) -> list[Path]:
        return list(dict.fromkeys(sighting.fixture.file for sighting in self._claimed(name, CAPABILITIES)))

    @cached_property
    def _fixtures(self) -> list[Fixture]:
        return self._read_fixtures()

    def _used(self, wanted: Callable[[str, Entry | None], bool]) -> list[_Sighting]:
        uses = ((fixture, use) for fixture in self._fixtures for use in fixture.uses())
        return [_Sighting(fixture, use.path, use.value) for fixture, use in uses if wanted(use.name, use.entry)]

    def _directive(self, entry: Entry) -> Topic:
        sightings = self._used(lambda _, used: used is entry)
        homes = _homes_of(sightings, entry)
        facts = {
            "position": ", ".join(entry.positions),
            "shape": outline(entry.shape),
            "home": _home(entry, self._edition, homes),
            "versions": " and ".join(
                f"{word} v{at}" for word, at in (("since", entry.since), ("until", entry.until)) if at
            ),
            "example": _example(entry.name, entry.shape, sightings),
            "used by": _users(sightings),
            "public corpus": _public_users(entry, self._edition),
        }
        kind = "assertion" if isinstance(entry, Assertion) else "directive"
        return Topic(entry.name, f"{kind} of {self._vocabulary.capability_of(entry)}", entry.help, facts, _whole(homes))

    def _inner_keys(self, name: str, *, nested_only: bool) -> Iterator[Topic]:
        meanings: dict[tuple[str, bool], list[tuple[Entry, str, Shape]]] = {}
        for entry in self._vocabulary:
            for path, shape in (found for found in inner_keys(entry.shape) if found[0][-1] == name):
                if not nested_only or any(inner_keys(shape)):
                    places = meanings.setdefault((outline(shape), isinstance(entry, Assertion)), [])
                    places.append((entry, ".".join((entry.name, *path[:-1])), shape))
        for (notation, asserts), places in meanings.items():
            entries, owners, shapes = zip(*places, strict=True)
            sightings = self._inside(entries, name)
            sections = {self._vocabulary.section_of(entry) for entry in entries}
            defined = sorted(self._edition.homes.section_five.homes.get(name, ()), key=lambda home: home.line)
            on_record = [home for home in defined if home.section in sections or len(meanings) == 1][:1]
            has_prose = any(each.fixture.directory.adapter_spec for each in sightings)
            homes = _homes_of(sightings) if has_prose else on_record
            facts = {
                "position": f"under {', '.join(dict.fromkeys(owners))}",
                "shape": notation,
                "home": "\n".join(map(str, homes)) or "that of the directive around it",
                "example": _example(name, shapes[0], sightings),
                "used by": _users(sightings),
            }
            first = entries[0]
            summary = f"Part of `{first.name}`{', among others' * (len(set(entries)) > 1)}. {first.help}"
            yield Topic(
                name, f"key inside {'an assertion' if asserts else 'a directive'}", summary, facts, _whole(homes)
            )

    def _inside(self, entries: Sequence[Entry], key: str) -> list[_Sighting]:
        outer = self._used(lambda _, used: used in entries)
        inner = ((each.fixture, *found) for each in outer for found in descend(each.value, each.path))
        return [_Sighting(fixture, path, value) for fixture, path, value in inner if path[-1] == key]

    def _claims(self, name: str) -> Iterator[Topic]:
        bindings: dict[tuple[str, str], list[str]] = {}
        for capability in CAPABILITIES:
            claim = self._edition.rulebook(capability).claim(name)
            if claim is not None:
                bindings.setdefault(_binding(claim), []).append(capability)
        for (summary, check), capabilities in bindings.items():
            sightings = self._claimed(name, capabilities)
            homes = _homes_of(sightings) or self._edition.homes.section_five.covering(name)[:1]
            facts = {
                "position": "under invariants",
                "check": check,
                "home": "\n".join(map(str, homes)) or "the prose of the fixtures that use it (§5.9)",
                "used by": _users(sightings),
            }
            scope = "every capability" if len(capabilities) == len(CAPABILITIES) else ", ".join(capabilities)
            yield Topic(name, f"claim of {scope}", summary, facts, _whole(homes))

    def _claimed(self, name: str, capabilities: Sequence[str]) -> list[_Sighting]:
        cases = ((each, case) for each in self._fixtures for case in each.cases if case.capability in capabilities)
        return [_Sighting(each, path, None) for each, case in cases for path in case.split.claims if path[-1] == name]

    def _laws(self, name: str) -> Iterator[Topic]:
        """Those that plug-ins add. The kit's own are explained without a suite."""
        for capability in CAPABILITIES:
            yield from (
                law_topic(law, capability) for law in self._edition.rulebook(capability).laws if law.name == name
            )

    def _of_other_versions(self, name: str) -> Iterator[Topic]:
        for entry, capability in self._vocabulary.of_other_versions.items():
            if entry.name == name:
                facts = {
                    "position": ", ".join(entry.positions),
                    "shape": outline(entry.shape),
                    "versions": f"It {entry.why_not_in(self._edition.version)}",
                }
                yield Topic(name, f"directive of {capability}, in other versions", entry.help, facts)

    def _only_defined(self, name: str) -> Iterator[Topic]:
        directories = dict.fromkeys(fixture.directory for fixture in self._fixtures)
        general = (surest(directory.section_five.defining(name)) for directory in directories)
        notes = (surest(home for note in each.notes() for home in note.defining(name)) for each in directories)
        if homes := list(dict.fromkeys(home for home in (*general, *notes) if home)):
            users = _users(self._used(lambda used, _: used == name))
            facts = {"home": "\n".join(home.quoted for home in homes), "used by": users}
            summary = "The suite defines it, and the kit has no directive of this name."
            yield Topic(name, "defined name", summary, facts, _whole(homes))


def _binding(claim: Claim) -> tuple[str, str]:
    if isinstance(claim, Restatement):
        return "A restatement: it is true when the case writes this assertion, and the assertion holds.", str(claim)
    check = repr(claim.query if isinstance(claim, Read) else claim)
    return "A predicate: the written value must be what this reads from the Observation.", check


def _homes_of(sightings: Sequence[_Sighting], entry: Entry | None = None) -> list[Home]:
    """The definition in §5, and the surest in the notes of each directory, for the places where it is used."""
    sites = dict.fromkeys((each.fixture.directory, each.site) for each in sightings)
    standings = [standing_of(site, entry, directory) for directory, site in sites if site]
    notes = (each.own_notes if each.general else each.notes for each in standings)
    return list(dict.fromkeys([*(each.general for each in standings if each.general), *(n[0] for n in notes if n)]))


def _whole(homes: Sequence[Home]) -> tuple[Definition, ...]:
    return tuple(home.definition for home in homes if home.passage)


def _home(entry: Entry, edition: Edition, homes: Sequence[Home]) -> str:
    if not needs_home(entry):
        return "§4, which needs no definition" if entry.section else "none is needed: the author chooses the name"
    found = list(dict.fromkeys(home.quoted for home in homes if home.text or home.section))
    if section := edition.vocabulary.section_of(entry):
        return "\n".join(found) or f"§{section}"
    records = records_of(entry, edition)
    notes_on_record = [str(record.notes[entry.name]) for record in records.values() if entry.name in record.notes]
    found += [place for place in notes_on_record if not any(place in quoted for quoted in found)]
    found += [f"none in {name}: on the legacy list" for name, record in records.items() if entry.name in record.legacy]
    return "\n".join(found) or "none yet: a directory that uses it needs a harness note"


def _example(name: str, shape: Shape, sightings: Sequence[_Sighting]) -> str:
    """The shortest use that is not empty, or else a value made up from the shape."""
    shortest = min(sightings, key=lambda each: (not each.value, len(str(each.value))), default=None)
    written = {name: shortest.value if shortest else sample(shape)}
    style = None if isinstance(written[name], dict | list) else False
    text = yaml.safe_dump(written, sort_keys=False, default_flow_style=style, allow_unicode=True, width=100)
    return f"# {shortest.place}\n{text.rstrip()}" if shortest else text.rstrip()


def _users(sightings: Sequence[_Sighting]) -> str:
    places = list({each.fixture: each.place for each in reversed(sightings)}.values())[::-1]
    more = [f"and {len(places) - _LISTED_USERS} more"] if len(places) > _LISTED_USERS else []
    count = f"{len(places)} of the fixtures read" if places else "none of the fixtures read"
    return "\n".join([count, *places[:_LISTED_USERS], *more])


def _public_users(entry: Entry, edition: Edition) -> str:
    counts = {name: record.users.get(entry.name) for name, record in records_of(entry, edition).items()}
    return ", ".join(f"{count} in {name}" for name, count in counts.items() if count)
