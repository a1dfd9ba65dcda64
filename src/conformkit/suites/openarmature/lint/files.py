"""The rules on files and cases as wholes."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from conformkit.runner.findings import Finding
from conformkit.runner.results import Category
from conformkit.suites.openarmature.fixture.folders import SUFFIXES
from conformkit.suites.openarmature.fixture.load import Fixture
from conformkit.suites.openarmature.fixture.problems import DuplicateName, UnknownDirective, did_you_mean
from conformkit.suites.openarmature.judge.claims import NAMED_CLAIMS
from conformkit.suites.openarmature.lint import rules
from conformkit.suites.openarmature.scenario import GATES

_RULE_FOR = {
    Category.DIRECTIVE_UNKNOWN: rules.UNDEFINED_DIRECTIVE,
    Category.SCHEMA_INVALID: rules.INVALID_FIXTURE,
    Category.VERSION_UNSUPPORTED: rules.UNSUPPORTED_VERSION,
    Category.PRIMITIVE_MISSING: rules.MISSING_PRIMITIVE,
}
_NUMBER = re.compile(r"([0-9]+)-")


def load_errors(fixture: Fixture) -> Iterator[Finding]:
    """Unknown directives are left to the rules on homes."""
    for problem in (*fixture.faults, *(problem for case in fixture.cases for problem in case.split.problems)):
        if not isinstance(problem, UnknownDirective):
            rule = rules.DUPLICATE_CASE_NAME if isinstance(problem, DuplicateName) else _RULE_FOR[problem.category]
            yield rule.at(str(fixture.file), problem.line, problem.message)


def errata(fixture: Fixture) -> Iterator[Finding]:
    for case in fixture.cases:
        for erratum in case.errata:
            message = f"An erratum corrects {case.id}. {erratum.reason}"
            yield rules.ERRATUM_APPLIED.at(str(fixture.file), case.written.line, message)
        for erratum in case.lapsed:
            message = f"An erratum no longer fits {case.id}. {erratum.reason}"
            yield rules.ERRATUM_LAPSED.at(str(fixture.file), case.written.line, message)


def gates(fixture: Fixture) -> Iterator[Finding]:
    """A misspelt capability would make its case inapplicable to every driver, in silence."""
    for case in fixture.cases:
        for name in case.requires.keys() - GATES.keys():
            if not fixture.directory.names(name):
                message = f"The capability `{name}` is defined nowhere.{did_you_mean(name, GATES)}"
                yield rules.UNDEFINED_CAPABILITY.at(str(fixture.file), case.written.line, message, subject=name)


def empty_cases(fixture: Fixture) -> Iterator[Finding]:
    for case in (case for case in fixture.cases if not case.split.problems):
        asserted = case.split.expectation.asserted
        if not case.split.claims and all(each.assertion.matcher is NAMED_CLAIMS for each in asserted):
            yield rules.ASSERTS_NOTHING.at(str(fixture.file), case.written.line, f"{case.id} asserts nothing.")


def description(fixture: Fixture) -> Iterator[Finding]:
    if not (prose := fixture.file.with_suffix(".md")).is_file():
        yield rules.MISSING_DESCRIPTION.at(str(fixture.file), 1, f"There is no {prose.name} beside it.")


def duplicate_numbers(fixtures: Sequence[Fixture]) -> Iterator[Finding]:
    """A fixture is compared with its whole directory, even when it is linted alone."""
    numbered: dict[tuple[Path, int], list[Path]] = {}
    for directory in {fixture.directory for fixture in fixtures}:
        for file in directory.note_files:
            if file.suffix.lower() in SUFFIXES and (key := _number(file)):
                numbered.setdefault(key, []).append(file)
    for file in (fixture.file for fixture in fixtures):
        if (key := _number(file)) and (other := next((each for each in numbered.get(key, ()) if each != file), None)):
            yield rules.DUPLICATE_NUMBER.at(str(file), 1, f"{other.name} has the number {key[1]:03} too.")


def _number(file: Path) -> tuple[Path, int] | None:
    match = _NUMBER.match(file.name)
    return (file.parent, int(match[1])) if match else None
