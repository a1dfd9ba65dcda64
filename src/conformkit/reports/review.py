"""What changed between two revisions of a suite, for a terminal and for a pull request's comment."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from click import style
from msgspec import UNSET

from conformkit.changes.cases import CaseChange, Difference
from conformkit.changes.requirements import RequirementChange
from conformkit.changes.review import Review
from conformkit.changes.terms import TermChange
from conformkit.coverage.ledger import Status
from conformkit.reports.definitions import draw_contrast
from conformkit.reports.markdown import code_span
from conformkit.reports.text import around_difference, clip, counted, printable, show_value
from conformkit.runner.topics import Definition

_WIDTH = 112
_SHOWN_CHARACTERS = 200
_SHOWN_CASES = 5
# GitHub refuses a comment of more than 65,536 characters.
_COMMENT_CHARACTERS = 60_000
_ALARMING = {"error", "weaker", "removed", "unpinned", "undefined", "lapsed"}


class _Item(NamedTuple):
    """One entry of either format: what happened, to what, a few words on it, and lines of detail."""

    label: str
    subject: str
    remark: str = ""
    details: Sequence[str] = ()


def draw_review(review: Review) -> Iterator[str]:
    for title, items in _sections(review).items():
        yield style(f"{title} ({len(items)})", bold=True)
        for item in items:
            label = style(item.label.ljust(9), fg="red" if item.label in _ALARMING else "cyan")
            yield f"  {label} {printable(item.subject)}  {style(printable(item.remark), dim=True)}".rstrip()
            yield from (f"    {printable(line)}".rstrip() for line in item.details)
        yield ""
    yield from (style(f"Notice: {printable(notice)}", fg="yellow") for notice in review.notices)
    yield from (printable(f"{side.name} is read as {', '.join(side.versions)}") for side in (review.old, review.new))
    yield style(_tally(review), bold=True)


def encode_review_markdown(review: Review) -> bytes:
    """It is cut to fit a comment. The sections share the room, and give up their details before their entries."""
    sides = (f"{code_span(side.name)} ({', '.join(side.versions)})" for side in (review.old, review.new))
    lines = ["## Changes to the suite", "", f"From {' to '.join(sides)}.", "", f"**{_tally(review)}**"]
    lines += (line for notice in review.notices[:20] for line in ("", f"Notice: {code_span(notice)}"))
    sections, written = _sections(review), {}
    room = _COMMENT_CHARACTERS - _size(lines)
    for done, title in enumerate(sorted(sections, key=lambda title: _size(_listed(sections[title], None)))):
        written[title] = list(_listed(sections[title], room // (len(sections) - done)))
        room -= _size(written[title])
    for title, items in sections.items():
        lines += ["", f"### {title} ({len(items)})", "", *written[title]]
    return "".join(f"{line}\n" for line in lines).encode(errors="backslashreplace")


def _sections(review: Review) -> dict[str, list[_Item]]:
    """Those that have entries, with what a reviewer must not miss first."""
    verdicts = (_Item(each.new, each.id, f"was {each.old}" if each.old else "new") for each in review.verdicts or ())
    sections: dict[str, Iterable[_Item]] = {
        "Errors": (_Item("error", each.id, "", each.message.split("\n")) for each in review.errors),
        "Cases": map(_case, sorted(review.cases, key=lambda each: not each.weaker)),
        "Verdicts": verdicts,
        "Errata that lapse": (_Item("lapsed", each.id, "", _prose(each.message)) for each in review.lapsed_errata),
        "Requirements": map(_requirement, review.requirements),
        "Directives and claims": map(_term, sorted(review.directives, key=lambda each: each.kind == "claim")),
        "Notes in comments, which are no difference": map(_term, review.comments),
    }
    return {title: listed for title, items in sections.items() if (listed := list(items))}


def _case(case: CaseChange) -> _Item:
    details = [f"the same as the removed {case.same_as}"] if case.same_as else list(map(_difference, case.differences))
    details += (line for remark in case.remarks for line in _prose(remark))
    return _Item("weaker" if case.weaker else case.change, case.id, f"{case.file}:{case.line}", details)


def _difference(each: Difference) -> str:
    if each.old is UNSET or each.new is UNSET:
        sign, value = ("+", each.new) if each.old is UNSET else ("-", each.old)
        values = clip(show_value(value), _SHOWN_CHARACTERS)
    else:
        sign, values = (
            "~",
            " -> ".join(around_difference(show_value(each.old), show_value(each.new), _SHOWN_CHARACTERS)),
        )
    return f"{sign} {each.kind} {each.path}: {values}{'  (weaker)' * each.weaker}"


def _requirement(each: RequirementChange) -> _Item:
    details = [*_prose(f"was: {each.old_text}"), *_prose(f"now: {each.text}")] if each.old_text else _prose(each.text)
    if each.status is Status.PINNED:
        pinned = f"{'was' if each.change == 'removed' else 'is'} pinned by"
        details.append(f"> It {pinned} {_some([*each.cases, *(f'the law {law}' for law in each.laws)])}.")
    elif each.change != "removed":
        details.append("> No case is known to pin it." if each.status is Status.OPEN else f"> Status: {each.status}.")
        details += [f"> It was pinned by {_some(each.pinned_before_by)}."] if each.pinned_before_by else []
        details += [f"> Its section is cited by the edited {_some(each.cited_by)}."] if each.cited_by else []
    return _Item(each.change, f"{each.document} §{each.section}", f"{each.file}:{each.line}", details)


def _term(term: TermChange) -> _Item:
    details = [line for contrast in term.definitions for line in draw_contrast(contrast)]
    remark = ", ".join(filter(None, (term.kind, f"in {counted(term.users, 'file')}", _homes(term))))
    return _Item(term.change, term.name, remark, () if term.change in ("removed", "undefined") else details)


def _homes(term: TermChange) -> str:
    def named(definitions: Iterable[Definition | None]) -> str:
        return " and ".join(dict.fromkeys(each.home for each in definitions if each))

    old, new = named(each.old for each in term.definitions), named(each.new for each in term.definitions)
    if old and new and old != new:
        return f"from {old} to {new}"
    if term.change == "lifted" and not old:
        return f"defined in {new}, and before in no note"
    return f"defined in {new}" if new else old and f"was defined in {old}"


def _prose(text: str) -> list[str]:
    return textwrap.wrap(text, _WIDTH, subsequent_indent="  ")


def _some(names: Sequence[str]) -> str:
    more = f" and {len(names) - _SHOWN_CASES} more" if len(names) > _SHOWN_CASES else ""
    return ", ".join(names[:_SHOWN_CASES]) + more


def _tally(review: Review) -> str:
    """For example `3 cases: 1 added, 2 changed (1 weaker); 1 directive or claim`."""
    if not review.differs:
        return "No difference"
    counts = ", ".join(f"{n:,} {change}" for change, n in sorted(Counter(c.change for c in review.cases).items()))
    weaker = sum(case.weaker for case in review.cases)
    parts = {
        f"{counted(len(review.cases), 'case')}: {counts}" + (f" ({weaker:,} weaker)" if weaker else ""): review.cases,
        counted(len(review.directives), "name"): review.directives,
        counted(len(review.requirements), "requirement"): review.requirements,
        f"{len(review.lapsed_errata):,} of the errata lapsed": review.lapsed_errata,
        counted(len(review.verdicts or ()), "new verdict"): review.verdicts,
        counted(len(review.errors), "error"): review.errors,
    }
    return "; ".join(text for text, entries in parts.items() if entries)


def _listed(items: Sequence[_Item], room: int | None) -> Iterator[str]:
    """As many entries as there is room for, and then the details of as many of those."""
    heads = [f"- **{item.label}** {code_span(item.subject)} {code_span(item.remark)}".rstrip() for item in items]
    bodies = [list(_fenced(item.details)) for item in items]
    left = _size([*heads, *(line for body in bodies for line in body)]) if room is None else room
    shown = 0
    while shown < len(heads) and (left := left - _size(heads[shown : shown + 1])) >= 0:
        shown += 1
    is_cut = shown < len(heads)
    for head, body in zip(heads[:shown], bodies, strict=False):
        yield head
        if _size(body) <= left:
            left -= _size(body)
            yield from body
        else:
            is_cut = is_cut or bool(body)
    if is_cut:
        yield f"- Cut to fit, with {shown:,} of {len(heads):,} shown. The terminal and the JSON have all of it."


def _fenced(lines: Sequence[str]) -> Iterator[str]:
    """A block of code in a list item, in which no markup, link or mention is live."""
    if lines:
        fence = "`" * max([3, *(len(run) + 1 for line in lines for run in re.findall("`+", line))])
        yield from (f"  {line}".rstrip() for line in (f"{fence}text", *map(printable, lines), fence))


def _size(lines: Iterable[str]) -> int:
    return sum(len(line) + 1 for line in lines)
