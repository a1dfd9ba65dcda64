"""Markdown, for a CI job's summary or a pull request."""

import re
from collections.abc import Iterator, Sequence

from conformkit.reports.details import headline, tally
from conformkit.reports.diff import Diff
from conformkit.reports.matrix import Matrix
from conformkit.reports.text import printable
from conformkit.runner.runs import Run

# A job's summary on GitHub may hold 1 MiB.
_SHOWN_CASES = 50


def encode_markdown(matrix: Matrix, diff: Diff | None = None) -> bytes:
    lines = ["## Conformance", "", *_table(matrix)]
    for heading, run in matrix.runs.items():
        outcome = "succeeded" if run.succeeded else "was interrupted" if run.interrupted else "did not succeed"
        lines += ["", f"### {code_span(heading)}", "", f"The run {outcome}. {tally(run)}."]
        lines += ["", f"Read as {', '.join(map(code_span, run.versions))}."] if run.versions else []
        lines += (line for notice in run.notices for line in ("", f"Notice: {code_span(notice)}"))
        lines += () if diff else _details(run)
    for title, cases in diff.sections().items() if diff else ():
        lines += _list(title.capitalize(), cases)
    return "".join(f"{line}\n" for line in lines).encode()


def _table(matrix: Matrix) -> Iterator[str]:
    (corner, *headings), *rows, (_, *totals) = matrix.table()
    yield _row([corner.capitalize(), *map(code_span, headings)])
    yield _row(["---", *["---:"] * len(headings)])
    yield from (_row([code_span(group), *scores]) for group, *scores in rows)
    yield _row([f"**{cell}**" for cell in ("Total", *totals)])


def _details(run: Run) -> Iterator[str]:
    yield from _list("Not passed", [(r.id, f"{r.verdict}: {headline(r)}") for r in run.cases if not r.acceptable])
    yield from _list("Known failures that are no longer true", [(entry.id, entry.message) for entry in run.stale])
    yield from _list("Known failures", [(r.id, r.known) for r in run.cases if r.known is not None])
    unreached = [(each.group, f"{part.kind} {part.name}") for each in run.coverage for part in each.unreached]
    yield from _list("Reached by no row", unreached)
    yield from _list("Ran with an erratum", [(name, "") for name in run.with_errata])


def _list(title: str, cases: Sequence[tuple[str, str]]) -> Iterator[str]:
    if cases:
        yield from ("", f"**{title} ({len(cases)})**", "")
        yield from (f"- {code_span(name)} {code_span(note)}".rstrip() for name, note in cases[:_SHOWN_CASES])
    if hidden := cases[_SHOWN_CASES:]:
        yield f"- and {len(hidden):,} more"


def _row(cells: Sequence[str]) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def code_span(text: str) -> str:
    """A code span, in which no markup, link or mention is live."""
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    padding = " " if "`" in text else ""
    return text and f"{fence}{padding}{printable(text)}{padding}{fence}"
