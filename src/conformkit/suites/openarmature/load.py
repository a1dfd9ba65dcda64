"""From a fixture file to its cases."""

from pathlib import Path

import msgspec
from msgspec import Struct

from conformkit.runner.cases import BrokenCase, Case, LoadOptions
from conformkit.runner.results import CaseError, Category
from conformkit.suites.openarmature.capability import from_content, from_folder
from conformkit.suites.openarmature.document import read_document
from conformkit.suites.openarmature.errata import Erratum, corrected, errata_for
from conformkit.suites.openarmature.extensions import extended_vocabulary
from conformkit.suites.openarmature.forms import WrittenCase, written_cases
from conformkit.suites.openarmature.homes.admission import problems_in
from conformkit.suites.openarmature.homes.directory import Directory
from conformkit.suites.openarmature.problems import DuplicateName, FixtureError, Problem, did_you_mean
from conformkit.suites.openarmature.scenario import CAPABILITIES, SPEC
from conformkit.suites.openarmature.split import Split, split


class FixtureCase(Struct, frozen=True):
    """One case as the loader understands it. `written` is the case before any erratum."""

    id: str
    capability: str
    written: WrittenCase
    errata: list[Erratum]
    split: Split


def load(file: Path, options: LoadOptions) -> list[Case | BrokenCase]:
    directory = Directory(file.parent, options.capability)
    try:
        return [_runnable(file, case, directory, options) for case in read_fixture(file, options)]
    except FixtureError as error:
        group = directory.capability or SPEC
        return [_broken(f"{group}/{file.stem}", group, file, error.problems)]


def read_fixture(file: Path, options: LoadOptions) -> list[FixtureCase]:
    """Raises `FixtureError` for a fault of the whole file. The faults of one case are among its problems."""
    vocabulary = extended_vocabulary(options.plugins)
    cases = written_cases(read_document(file))
    capability = from_folder(file.parent) or options.capability or from_content(cases, vocabulary)
    if capability not in CAPABILITIES:
        message = f"`{capability}` is not a capability.{did_you_mean(capability, CAPABILITIES)}"
        raise FixtureError(Problem(Category.SCHEMA_INVALID, message))
    named: dict[str | None, WrittenCase] = {}
    return [_read_case(f"{capability}/{file.stem}", capability, case, named, options) for case in cases]


def _read_case(
    fixture_id: str, capability: str, case: WrittenCase, named: dict[str | None, WrittenCase], options: LoadOptions
) -> FixtureCase:
    case_id = fixture_id if case.name is None else f"{fixture_id}::{case.name}"
    errata = errata_for(case_id, case, capability) if options.errata else []
    parts = split(corrected(case, errata), capability, extended_vocabulary(options.plugins))
    if (namesake := named.setdefault(case.name, case)) is not case:
        message = f"The case on line {namesake.line} is named `{case.name}` too. Give each case a name of its own."
        mark = case.document.locate(case.root)
        parts.problems.append(DuplicateName(Category.SCHEMA_INVALID, message, mark.line, mark.column))
        case_id += f"@{case.line}"
    return FixtureCase(case_id, capability, case, errata, parts)


def _runnable(file: Path, case: FixtureCase, directory: Directory, options: LoadOptions) -> Case | BrokenCase:
    if problems := problems_in(case.split, directory, strict=options.strict_homes):
        return _broken(case.id, case.capability, file, tuple(problems))
    expectation = case.split.expectation
    return Case(
        id=case.id,
        spec=SPEC,
        group=case.capability,
        file=str(file),
        line=case.written.line,
        scenario=msgspec.json.decode(msgspec.json.encode(expectation.scenario)),
        expectation=expectation,
        needs=frozenset({case.capability}),
        errata=tuple(erratum.reason for erratum in case.errata),
    )


def _broken(case_id: str, group: str, file: Path, problems: tuple[Problem, ...]) -> BrokenCase:
    """An unknown key leads, since a misspelt one also causes the complaint that the right one is missing."""
    first, *rest = sorted(problems, key=lambda each: (each.category != Category.DIRECTIVE_UNKNOWN, each.line))
    message = "\n".join(f"{file.name}:{each.line}:{each.column}: {each.message}" for each in (first, *rest))
    error = CaseError(first.category, message)
    return BrokenCase(id=case_id, spec=SPEC, group=group, file=str(file), line=first.line, error=error)
