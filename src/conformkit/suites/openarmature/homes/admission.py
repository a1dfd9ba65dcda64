"""Holding a case to the recognized vocabulary when it is loaded for a run (§8.2)."""

from collections.abc import Iterator

from conformkit.runner.results import Category
from conformkit.suites.openarmature.forms import problem_at
from conformkit.suites.openarmature.homes.directory import Directory, needs_home, section_of, surest
from conformkit.suites.openarmature.homes.recorded import recorded
from conformkit.suites.openarmature.homes.texts import Home
from conformkit.suites.openarmature.problems import Problem, UnknownDirective
from conformkit.suites.openarmature.split import Split, Use

SUPPLY_IT = "Supply it with a plug-in, given as `--plugin MODULE` or as a `conformkit.plugins` entry point."


def problems_in(parts: Split, directory: Directory, *, strict: bool) -> list[Problem]:
    """The case's own problems, and one for each directive that has no home."""
    return [*(_reconsidered(problem, directory) for problem in parts.problems), *_homeless(parts, directory, strict)]


def unimplemented_home(problem: Problem, directory: Directory) -> Home | None:
    """Where the suite defines the key that the loader did not know. One that it knows elsewhere is only misplaced."""
    if not isinstance(problem, UnknownDirective) or problem.misplaced:
        return None
    return directory.in_section_five(problem.name, None) or surest(directory.in_own_notes(problem.name))


def _reconsidered(problem: Problem, directory: Directory) -> Problem:
    if isinstance(problem, UnknownDirective) and (home := unimplemented_home(problem, directory)):
        message = f"`{problem.name}` is defined at {home}, but nothing implements it. {SUPPLY_IT}"
        return Problem(Category.PRIMITIVE_MISSING, message, problem.line, problem.column)
    return problem


def _homeless(parts: Split, directory: Directory, strict: bool) -> Iterator[Problem]:
    for use in {use.entry: use for use in reversed(parts.uses) if use.entry and needs_home(use.entry)}.values():
        if not _is_recognized(use, directory, strict):
            message = _why_refused(use.name, directory)
            yield problem_at(parts.expectation.document, use.path, Category.DIRECTIVE_UNKNOWN, message)


def _is_recognized(use: Use, directory: Directory, strict: bool) -> bool:
    """An ordinary run takes the record's word where it can, so it reads no text for what the corpus already does."""
    if not strict and (section_of(use.entry) or any(each.has(use.name) for each in directory.records)):
        return True
    return bool(directory.in_section_five(use.name, use.entry) or next(directory.in_notes(use.name), None))


def _why_refused(name: str, directory: Directory) -> str:
    others = [other for other, record in recorded().directories.items() if name in record.notes]
    elsewhere = f" The note in {others[0]} holds for that directory only." if others else ""
    remedy = (
        "Without --strict-homes, the legacy list admits it."
        if directory.is_legacy(name)
        else "Define it in the folder's README.md or in a fixture's header comment."
    )
    foreign = "" if directory.name in others else elsewhere
    return f"`{name}` is defined neither in §5 nor in a harness note of {directory.name}.{foreign} {remedy}"
