"""The coverage of a spec's MUSTs, drawn for a terminal and as a page."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from click import style

from conformkit.coverage.ledger import Status
from conformkit.coverage.measuring import Count, Coverage, Covered, Passage
from conformkit.coverage.prose import MUST
from conformkit.reports.terminal import draw_table, draw_versions
from conformkit.reports.text import clip, counted, printable, printable_lines

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markupsafe import Markup

_COLOURS = {Status.PINNED: "green", Status.OPEN: "red", Status.ADAPTER: "cyan", Status.UNOBSERVABLE: "yellow"}


def draw_coverage(coverage: Coverage, *, verbose: bool = False) -> Iterator[str]:
    """The open requirements, or all, and then a table of the documents."""
    for each in coverage.requirements:
        if verbose or each.status is Status.OPEN:
            yield from _requirement(each)
    rows = (_row(name, Count.of(own)) for name, own in _by_document(coverage.requirements).items())
    yield from draw_table([["MUSTs", *Status, "by public cases"], *rows, _row("total", coverage.summary)])
    yield ""
    yield from draw_versions(coverage.versions, coverage.notices)
    yield style(_tally(coverage), bold=True)


def encode_coverage_page(coverage: Coverage, passages: Sequence[Passage]) -> bytes:
    """The prose, section by section, with each MUST marked."""
    from markdown_it import MarkdownIt

    from conformkit.reports.pages import render

    markdown = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
    counts = {name: Count.of(own) for name, own in _by_document(coverage.requirements).items()}
    marked = [(passage, _marked(passage, markdown)) for passage in passages if passage.section.text.strip()]
    return render("coverage.html", coverage=coverage, tally=_tally(coverage), counts=counts, passages=marked)


def _marked(passage: Passage, markdown: "MarkdownIt") -> "Markup":
    """Each MUST is numbered before the Markdown is rendered, since one may stand where no element can, as in a link."""
    from markupsafe import Markup

    places = iter(range(1, len(passage.requirements) + 1))
    numbered = MUST.sub(lambda _: f"MUST0x{next(places)}", "\n".join(printable_lines(passage.section.text)))

    def mark(found: re.Match[str]) -> str:
        if not found[1] or not 0 < int(found[1]) <= len(passage.requirements):
            return found[0]
        status = passage.requirements[int(found[1]) - 1].status
        return f'<mark class="{status}" title="{status}">MUST<sup>{found[1]}</sup></mark>'

    return Markup(re.sub(r"<[^>]*>|MUST0x([0-9]{1,9})", mark, markdown.render(numbered)))


def _by_document(requirements: Sequence[Covered]) -> dict[str, list[Covered]]:
    documents: dict[str, list[Covered]] = {}
    for each in requirements:
        documents.setdefault(each.document, []).append(each)
    return documents


def _requirement(each: Covered) -> Iterator[str]:
    status = style(each.status.upper(), fg=_COLOURS[each.status], bold=True)
    yield f"{status} {printable(f'{each.file}:{each.line}: §{each.section}')}"
    yield f"  {printable(clip(each.text, 300))}"
    yield style(f"  {printable(each.reason or ', '.join((*each.laws, *each.cases)))}", dim=True)
    yield ""


def _row(label: str, count: Count) -> list[str]:
    figures = (count.pinned, count.open, count.adapter, count.unobservable, count.pinned_publicly)
    return [printable(label), *(str(figure) if figure else style("-", dim=True) for figure in figures)]


def _tally(coverage: Coverage) -> str:
    count, unknown = coverage.summary, sum(not each.classified for each in coverage.requirements)
    share = f" ({count.pinned * 100 // count.observable}%)" if count.observable else ""
    news = f"; {unknown:,} new or reworded" if unknown else ""
    total = counted(len(coverage.requirements), "MUST")
    return f"{total}: {count.pinned:,} pinned of the {count.observable:,} that a run could show{share}{news}"
