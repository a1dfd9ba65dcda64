"""A run, drawn for a terminal. The lines carry colour codes, which `click.echo` drops where they are not wanted."""

import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from click import style, unstyle

from conformkit.builtin import is_builtin
from conformkit.reports.details import best_additions, explanation, tally
from conformkit.reports.diff import Diff
from conformkit.reports.matrix import Matrix
from conformkit.reports.text import clip, counted, printable
from conformkit.runner.results import Result, Verdict
from conformkit.runner.runs import Coverage, Run, Summary

_SHOWN_REMARKS = 3
_SHOWN_REASONS = 12
_SHOWN_ADDITIONS = 5
COLOURS = {
    Verdict.PASSED: "green",
    Verdict.FAILED: "red",
    Verdict.UNCHECKED: "yellow",
    Verdict.UNSUPPORTED: "cyan",
    Verdict.ERROR: "magenta",
    Verdict.INAPPLICABLE: "blue",
}
_LONGEST_EXAMPLE = 400


def draw_run(run: Run, *, flags: Sequence[str] = (), verbose: bool = False) -> Iterator[str]:
    """`flags` are those that a command needs to rerun a case in the same way."""
    yield from _section(f"{counted(len(run.with_errata), 'case')} ran with an erratum", run.with_errata, "yellow")
    for result in run.cases:
        if verbose or _needs_attention(result):
            yield from _case(result, flags)
    if not verbose:
        yield from _unsupported(run)
        yield from _inapplicable(run)
        yield from _remarks(run)
    yield from _section("Known failures that are no longer true", [f"{e.id}: {e.message}" for e in run.stale], "red")
    for coverage in run.coverage:
        yield from _coverage(coverage)
    yield from _verdict_table(run)
    yield ""
    yield from _next_features(run)
    yield from draw_versions(run.versions, run.notices)
    yield style(_last_line(run), fg="green" if run.succeeded else "red", bold=True)


def draw_versions(versions: Sequence[str], notices: Sequence[str]) -> Iterator[str]:
    """The versions that the suites were read under, and what there is to say about them."""
    yield from (style(f"Notice: {printable(notice)}", fg="yellow") for notice in notices)
    if versions:
        yield printable(f"Read as {', '.join(versions)}")


def draw_matrix(matrix: Matrix) -> Iterator[str]:
    yield from draw_table([[printable(cell) for cell in row] for row in matrix.table()])
    yield ""
    runs = matrix.runs.values()
    versions = dict.fromkeys(version for run in runs for version in run.versions)
    yield from draw_versions(list(versions), list(dict.fromkeys(notice for run in runs for notice in run.notices)))
    yield from (f"{printable(heading)}: {_last_line(run)}" for heading, run in matrix.runs.items())


def draw_diff(matrix: Matrix, diff: Diff) -> Iterator[str]:
    sections = diff.sections()
    for title, cases in sections.items():
        yield from _section(title.capitalize(), [f"{name}  {note}".rstrip() for name, note in cases], "blue")
    yield from draw_matrix(matrix)
    changes = ", ".join(f"{len(cases):,} {title}" for title, cases in sections.items() if cases)
    yield style(changes or "Nothing changed", fg="red" if diff.is_worse else "green", bold=True)


def draw_table(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    """The first row is the heading. The first column is set to the left, and the others to the right."""
    widths = [max(len(unstyle(cell)) for cell in column) for column in zip(*rows, strict=True)]
    for number, row in enumerate(rows):
        gaps = [" " * (width - len(unstyle(cell))) for cell, width in zip(row, widths, strict=True)]
        line = "  ".join([row[0] + gaps[0], *(gap + cell for gap, cell in zip(gaps[1:], row[1:], strict=True))])
        yield line if number else style(line, bold=True)


def _needs_attention(result: Result) -> bool:
    return not (result.acceptable or result.was_interrupted or result.verdict is Verdict.UNSUPPORTED)


def _case(result: Result, flags: Sequence[str]) -> Iterator[str]:
    yield f"{style(result.verdict.upper(), fg=COLOURS[result.verdict], bold=True)} {printable(result.id)}"
    yield from (f"  {line}" for line in explanation(result))
    if result.known is not None:
        yield f"  known: {printable(result.known)}"
    if result.verdict.is_against:
        is_told = not is_builtin(Path(result.file)) or any(flag.startswith("--spec-version") for flag in flags)
        pinned = [] if is_told else [f"--spec-version={result.spec_version}"]
        command = shlex.join(
            ["conformkit", "run", result.file, "-k", result.id.removesuffix(f"@{result.spec_version}"), *flags, *pinned]
        )
        yield style(f"  rerun: {printable(command)}", dim=True)
        yield ""


def _unsupported(run: Run) -> Iterator[str]:
    reasons = Counter(result.unsupported for result in run.cases if result.unsupported and not result.acceptable)
    lines = [f"{counted(count, 'case')}: {reason}" for reason, count in reasons.most_common(_SHOWN_REASONS)]
    lines += [f"and {counted(len(reasons) - _SHOWN_REASONS, 'other reason')}"] if len(reasons) > _SHOWN_REASONS else []
    return _section("Unsupported (--verbose names the cases)", lines, COLOURS[Verdict.UNSUPPORTED])


def _next_features(run: Run) -> Iterator[str]:
    steps = islice(best_additions(run.cases), _SHOWN_ADDITIONS)
    lines = [f"{', '.join(names)}: up to {counted(count, 'more case')}" for names, count in steps]
    return _section("To unlock the most cases, declare these next", lines, COLOURS[Verdict.UNSUPPORTED])


def _inapplicable(run: Run) -> Iterator[str]:
    reasons = Counter(result.inapplicable for result in run.cases if result.inapplicable)
    lines = [f"{counted(count, 'case')}: {reason}" for reason, count in reasons.most_common()]
    return _section("Inapplicable, and so not counted as passed", lines, COLOURS[Verdict.INAPPLICABLE])


def _remarks(run: Run) -> Iterator[str]:
    """A remark that many cases share, as when an implementation breaks one law throughout, is shown for a few."""
    alike: dict[str, list[str]] = {}
    for result in (result for result in run.cases if result.acceptable):
        for remark in result.remarks:
            alike.setdefault(remark.partition(": ")[0], []).append(f"{result.id}: {remark}")
    lines = []
    for shared in alike.values():
        lines += shared[:_SHOWN_REMARKS]
        lines += [f"and {len(shared) - _SHOWN_REMARKS:,} more like it"] if shared[_SHOWN_REMARKS:] else []
    return _section("Remarks, which change no verdict", lines, "blue")


def _coverage(coverage: Coverage) -> Iterator[str]:
    yield style(printable(f"{coverage.group}: {coverage.summary}"), bold=True)
    for each in coverage.unreached:
        yield printable(f"  no row reaches {each.kind} {each.name}{'' if each.example else ', and none can'}")
        yield from (
            [style(printable(f"    e.g. {clip(each.example, _LONGEST_EXAMPLE)}"), dim=True)] if each.example else []
        )
    yield ""


def _section(title: str, lines: Sequence[str], colour: str) -> Iterator[str]:
    if lines:
        yield style(title, fg=colour, bold=True)
        yield from (f"  {printable(line)}" for line in lines)
        yield ""


def _verdict_table(run: Run) -> Iterator[str]:
    shown = [verdict for verdict in Verdict if verdict is not Verdict.INAPPLICABLE or run.summary.inapplicable]
    rows = [_row(printable(group), results, shown) for group, results in run.by_group().items()]
    return draw_table([[printable(run.title), *shown, "total"], *rows])


def _row(label: str, results: Sequence[Result], shown: Sequence[Verdict]) -> list[str]:
    counts = (each for each in Summary.of(results).counts.items() if each[0] in shown)
    cells = [style(count, fg=COLOURS[verdict]) if count else style("-", dim=True) for verdict, count in counts]
    return [label, *cells, str(len(results))]


def _last_line(run: Run) -> str:
    shard = f"Shard {run.shard.index}/{run.shard.count}, " if run.shard else ""
    stale = f"; {counted(len(run.stale), 'stale known failure')}" if run.stale else ""
    return f"{'Interrupted. ' if run.interrupted else ''}{shard}{tally(run)}{stale}"
