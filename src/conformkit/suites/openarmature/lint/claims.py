"""The rules on invariants. They are counted apart from directives, since proposal 0120 leaves their home open."""

from collections.abc import Iterator, Sequence

from conformkit.runner.findings import Finding
from conformkit.suites.openarmature.fixture.homes import texts
from conformkit.suites.openarmature.fixture.homes.directory import Directory
from conformkit.suites.openarmature.fixture.load import Fixture, FixtureCase
from conformkit.suites.openarmature.fixture.problems import KeyPath, did_you_mean
from conformkit.suites.openarmature.judge.claims import Restatement
from conformkit.suites.openarmature.lint import rules


def unbound(fixture: Fixture) -> Iterator[Finding]:
    for case in fixture.cases:
        for path in case.split.claims:
            if message := _why_unchecked(name := str(path[-1]), case):
                yield rules.UNBOUND_CLAIM.at(str(fixture.file), fixture.line(path), message, subject=name)


def _why_unchecked(name: str, case: FixtureCase) -> str | None:
    expectation, rulebook = case.split.expectation, case.split.expectation.rulebook
    if (claim := rulebook.claim(name)) is None:
        return f"No check is bound to the invariant `{name}`.{did_you_mean(name, rulebook.claims)}"
    if isinstance(claim, Restatement) and not any(claim.pins(*value) for value in expectation.values):
        return f"The invariant `{name}` restates {claim}, which the case does not assert."
    return None


def undocumented(fixtures: Sequence[Fixture]) -> Iterator[Finding]:
    """One finding for each name in a directory, at its first use."""
    first_uses: dict[Directory, dict[str, tuple[Fixture, KeyPath]]] = {}
    described: set[tuple[Directory, str]] = set()
    for fixture in fixtures:
        paths = {str(path[-1]): path for case in reversed(fixture.cases) for path in case.split.claims}
        for name, path in paths.items():
            first_uses.setdefault(fixture.directory, {}).setdefault(name, (fixture, path))
        described.update((fixture.directory, name) for name in _described_by(fixture) & paths.keys())
    for directory, uses in first_uses.items():
        named = directory.section_five.words.union(*(note.words for note in directory.notes()))
        for name, (fixture, path) in uses.items():
            if not (name in named or (directory, name) in described or directory.section_five.covering(name)):
                message = f"The invariant `{name}` is documented nowhere."
                yield rules.UNDOCUMENTED_CLAIM.at(
                    str(fixture.file), fixture.line(path), message, subject=directory.name
                )


def _described_by(fixture: Fixture) -> frozenset[str]:
    prose = fixture.file.with_suffix(".md")
    return texts.words_of(prose) if texts.is_within(prose, fixture.directory.folder) else frozenset()
