"""A fixture's cases as `diff` compares them: as they are written, before any erratum."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from conformkit.changes.contents import CaseContent
from conformkit.changes.edits import Edit
from conformkit.runner.cases import AnyCase, LoadOptions
from conformkit.runner.driver import Json
from conformkit.suites.openarmature.changes.weakening import Strength, claim_matcher, loosens
from conformkit.suites.openarmature.fixture.forms import WrittenCase
from conformkit.suites.openarmature.fixture.load import Fixture, FixtureCase
from conformkit.suites.openarmature.fixture.problems import KeyPath
from conformkit.suites.openarmature.fixture.split import Split, split
from conformkit.suites.openarmature.judge.match import Matcher
from conformkit.suites.openarmature.judge.values import VALUE
from conformkit.suites.openarmature.scenario import BRANCH, CAPABILITIES, NODE

_CITATION = re.compile(rf"(?:\b({'|'.join(CAPABILITIES)})\s+)?§\s?([0-9]+(?:\.[0-9]+)*)")


@dataclass(frozen=True, kw_only=True)
class _FixtureContent(CaseContent):
    strength: Strength

    def is_weakened_by(self, edit: Edit, newer: CaseContent) -> bool:
        return isinstance(newer, _FixtureContent) and loosens(edit, self.strength, newer.strength)


def case_contents(fixture: Fixture, options: LoadOptions) -> Iterator[CaseContent]:
    version = fixture.directory.edition.version
    runnable = [replace(case, spec_version=version) for case in fixture.runnable(options)]
    if fixture.faults:
        yield CaseContent(case=runnable[0])
        return
    sections = frozenset(_cited(fixture))
    yield from (_content(*pair, fixture, sections) for pair in zip(fixture.cases, runnable, strict=True))


def _content(case: FixtureCase, runnable: AnyCase, fixture: Fixture, sections: frozenset[str]) -> CaseContent:
    written = case.written
    parts = split(written, case.capability, fixture.directory.edition) if case.errata else case.split
    matchers = {_within(written, path): matcher for path, matcher in _assertions(parts)}
    ordered = (use.path[: -1 if use.position == NODE else -2] for use in parts.uses if use.position in (NODE, BRANCH))
    said = _said(written, parts)
    return _FixtureContent(
        case=runnable,
        written=said,
        assertions=list(matchers),
        ordered=frozenset(_within(written, path) for path in ordered),
        sections=sections,
        strength=Strength(said, matchers, parts.expectation.rulebook),
    )


def _assertions(parts: Split) -> Iterator[tuple[KeyPath, Matcher]]:
    """A key that the kit does not know asserts if it is written like an assertion. A bare claim is its own."""
    blocks = {use.path for use in parts.uses if use.entry and use.name.endswith("expected")}
    for each in parts.expectation.asserted:
        claims = [(*each.path, name) for name in each.written] if each.path in blocks else []
        yield from ((path, each.assertion.matcher) for path in [each.path] if not claims)
        yield from ((path, claim_matcher(str(path[-1]), parts.expectation.rulebook)) for path in claims)
    unknown = (use for use in parts.uses if use.entry is None)
    yield from ((use.path, VALUE) for use in unknown if use.path[:-1] in blocks or use.name.startswith("expected"))


def _said(case: WrittenCase, parts: Split) -> dict[str, Json]:
    """The case's own keys and those beside `cases:`, without its name and descriptions."""
    left_out = {*parts.descriptions, (*case.root, "name")}

    def kept(value: Json, path: KeyPath) -> Json:
        if isinstance(value, dict):
            return {key: kept(item, (*path, key)) for key, item in value.items() if (*path, key) not in left_out}
        return [kept(item, (*path, index)) for index, item in enumerate(value)] if isinstance(value, list) else value

    adding = {"subgraph", "subgraphs", *(path[0] for path, _ in _assertions(parts))}
    shared = {key: value for key, value in kept(case.shared, ()).items() if key not in case.own or key in adding}
    return {str(_within(case, (key,))[0]): value for key, value in shared.items()} | dict(kept(case.own, case.root))


def _within(case: WrittenCase, path: KeyPath) -> KeyPath:
    """A path from the case. A key beside `cases:` that the case has too, and adds to, is told apart as `../key`."""
    if path[: len(case.root)] == case.root:
        return path[len(case.root) :]
    return (f"../{path[0]}", *path[1:]) if path[0] in case.own else path


def _cited(fixture: Fixture) -> Iterator[str]:
    """The sections that the fixture or its `.md` names, each after its document: by default, its own capability's."""
    for file in (fixture.file, fixture.file.with_suffix(".md")):
        yield from (f"{document or fixture.directory.name} {section}" for document, section in _citations(file))


def _citations(file: Path) -> list[tuple[str, str]]:
    with suppress(OSError):
        if file.is_file():
            return _CITATION.findall(file.read_text("utf-8", errors="replace"))
    return []
