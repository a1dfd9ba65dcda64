"""The MUSTs that were added, reworded or removed, and whether a case pins each."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from typing import Literal, TypeAlias

from msgspec import Struct

from conformkit.changes.contents import CaseContent
from conformkit.coverage.ledger import Status
from conformkit.coverage.measuring import Covered

Change: TypeAlias = Literal["added", "reworded", "removed", "unpinned"]

# The share of its words that a sentence keeps when it is reworded, and not replaced.
_ALIKE = 0.6


class RequirementChange(Struct, frozen=True, kw_only=True):
    """One sentence with a MUST. One that is `unpinned` has kept its words, and lost the suite's last case for it.

    `status` and `cases` are the ledger's, which knows only wordings that were published. So there are leads for a new
    one: the cases that pinned the `old_text`, and the added or changed cases that cite its section.
    """

    change: Change
    document: str
    section: str
    file: str
    line: int
    text: str
    old_text: str | None = None
    status: Status
    cases: tuple[str, ...] = ()
    laws: tuple[str, ...] = ()
    pinned_before_by: tuple[str, ...] = ()
    cited_by: tuple[str, ...] = ()


def changed_requirements(
    old: Iterable[Covered], new: Iterable[Covered], edited: Sequence[CaseContent]
) -> Iterator[RequirementChange]:
    """`edited` are the cases that were added or changed. A sentence that only moved within its document is the same."""
    before, after = _by_sentence(old), _by_sentence(new)
    gone = [each for key, each in before.items() if key not in after]
    for key, must in after.items():
        if key not in before:
            former = _former_wording(must, gone)
            gone = [each for each in gone if each is not former]
            yield _change("reworded" if former else "added", must, former, edited)
        elif before[key].is_pinned_publicly and not must.is_pinned_publicly and must.classified:
            yield _change("unpinned", must, before[key], edited)
    yield from (_change("removed", must, None, ()) for must in gone)


def _by_sentence(requirements: Iterable[Covered]) -> Mapping[tuple[str, str], Covered]:
    """A sentence with several MUSTs is pinned only if each of them is, so an open one speaks for it."""
    sentences: dict[tuple[str, str], Covered] = {}
    for must in requirements:
        if (key := (must.document, must.text)) not in sentences or must.status is Status.OPEN:
            sentences[key] = must
    return sentences


def _former_wording(must: Covered, gone: Sequence[Covered]) -> Covered | None:
    rivals = (each for each in gone if each.document == must.document)
    likeness = {each: SequenceMatcher(None, each.text.split(), must.text.split(), False).ratio() for each in rivals}
    return max((each for each in likeness if likeness[each] >= _ALIKE), key=likeness.__getitem__, default=None)


def _change(change: Change, must: Covered, former: Covered | None, edited: Sequence[CaseContent]) -> RequirementChange:
    citations = {must.section, f"{must.document} {must.section}"}
    return RequirementChange(
        change=change,
        document=must.document,
        section=must.section,
        file=must.file,
        line=must.line,
        text=must.text,
        old_text=former.text if former and change == "reworded" else None,
        status=must.status,
        cases=must.cases,
        laws=must.laws,
        pinned_before_by=former.cases if former else (),
        cited_by=tuple(each.case.id for each in edited if citations & each.sections),
    )
