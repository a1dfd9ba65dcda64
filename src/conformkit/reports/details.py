"""Why a case did not pass, and how a run went, in the plain words that every format shares."""

from collections import Counter
from collections.abc import Iterable, Iterator

from conformkit.reports.text import around_difference, clip, counted, printable, printable_lines, show_value
from conformkit.runner.results import Failure, Result
from conformkit.runner.runs import Run

_SHOWN_FAILURES = 10
_SHOWN_CHARACTERS = 600


def headline(result: Result) -> str:
    """The first reason, in one line."""
    if result.error:
        reason = f"{result.error.category}: {result.error.message.partition(chr(10))[0]}"
    elif result.failures:
        first = result.failures[0]
        expected, observed = around_difference(show_value(first.expected), show_value(first.observed), 120)
        reason = f"{first.path}: {_wanted(first)} {expected}, observed {observed}"
    elif result.unchecked:
        reason = f"{result.unchecked[0].path}: {result.unchecked[0].message}"
    else:
        reason = result.unsupported or result.inapplicable or ""
    return clip(printable(reason), 400)


def explanation(result: Result) -> Iterator[str]:
    """Every reason, each under its file and line."""
    if result.error:
        yield from _entry(result, result.line, result.error.category, result.error.message)
    if result.unsupported:
        yield from _entry(result, result.line, "unsupported", result.unsupported)
    if result.inapplicable:
        yield from _entry(result, result.line, "inapplicable", result.inapplicable)
    for failure in result.failures[:_SHOWN_FAILURES]:
        yield from _failure(result, failure)
    if hidden := result.failures[_SHOWN_FAILURES:]:
        yield f"and {len(hidden)} more, which --json and --html list"
    for gap in result.unchecked:
        yield from _entry(result, gap.line, gap.path, gap.message)
    for remark in result.remarks:
        yield f"remark: {printable(remark)}"


def tally(run: Run) -> str:
    """For example `5 cases: 3 passed, 2 failed (1 known)`."""
    counts = ", ".join(f"{count:,} {verdict}" for verdict, count in run.summary.counts.items() if count)
    known = sum(result.known is not None for result in run.cases)
    return (
        counted(run.summary.total, "case") + (f": {counts}" if counts else "") + (f" ({known} known)" if known else "")
    )


def best_additions(results: Iterable[Result]) -> Iterator[tuple[list[str], int]]:
    """What a driver should declare next, step by step, with the number of cases that then lack nothing known.

    Each step is the set of capabilities or features that gains the most cases for each of its members.
    """
    waiting = Counter(frozenset(result.lacks) for result in results if result.lacks)
    while waiting:
        gains = {names: sum(count for lacks, count in waiting.items() if lacks <= names) for names in waiting}
        best = max(gains, key=lambda names: gains[names] / len(names))
        yield sorted(best), gains[best]
        waiting = Counter(lacks - best for lacks in waiting.elements() if lacks - best)


def _entry(result: Result, line: int, subject: str, message: str) -> Iterator[str]:
    yield printable(f"{result.file}:{line}: {subject}")
    if message:
        yield from (f"  {clip(text, _SHOWN_CHARACTERS)}" for text in printable_lines(message))


def _failure(result: Result, failure: Failure) -> Iterator[str]:
    yield from _entry(result, failure.line, failure.path, failure.message)
    expected, observed = around_difference(
        show_value(failure.expected), show_value(failure.observed), _SHOWN_CHARACTERS
    )
    yield f"  {_wanted(failure)}: {expected}"
    yield f"  observed: {observed}"


def _wanted(failure: Failure) -> str:
    return "forbidden" if failure.forbids else "expected"
