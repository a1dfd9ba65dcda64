"""The directives and claims that are new or gone, and the definitions that moved or changed."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Literal, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from conformkit.changes.contents import Contents, Term
from conformkit.changes.wording import Contrast, contrast, wording
from conformkit.runner.topics import Definition

Change: TypeAlias = Literal["added", "removed", "lifted", "moved", "redefined", "homed", "undefined"]


class TermChange(Struct, frozen=True, kw_only=True):
    """What became of one name. `users` counts the files that use it, or that used one which was removed.

    One that was `lifted` has gained a definition in the prose, and one that was `homed` its first note. One that is
    `undefined` has lost a definition. `definitions` sets the old ones beside the new.
    """

    name: str
    kind: str
    change: Change
    users: int
    definitions: tuple[Contrast, ...] = ()

    @property
    def is_only_of_comments(self) -> bool:
        """Whether comments were deleted, added or reworded, and no home, key, default or MUST is another for it.

        That is no difference between two suites. If a case needed a note that is gone, it no longer loads.
        """
        if self.users and self.change in ("added", "removed", "homed"):
            return False
        return self.change != "moved" and all(each.is_only_of_comments for each in self.definitions)


def changed_terms(old: Contents, new: Contents) -> Iterator[TermChange]:
    """Where only one side has its prose, names count by their use, and definitions by their notes."""
    before, after = (
        {term.name: term for term in (side.terms if old.has_prose == new.has_prose else _without_prose(side.terms))}
        for side in (old, new)
    )
    for name in sorted(before | after):
        term = after.get(name) or before[name]
        if name in before and name in after:
            change, pairs = _redefinition(before[name].definitions, term.definitions)
        elif name in after:
            change, pairs = "added", [(None, each) for each in term.definitions]
        else:
            change, pairs = "removed", [(each, None) for each in term.definitions]
        if pairs or change in ("added", "removed"):
            definitions = tuple(contrast(name, *pair) for pair in pairs)
            yield TermChange(name=name, kind=term.kind, change=change, users=term.users, definitions=definitions)


def _without_prose(terms: Sequence[Term]) -> Iterator[Term]:
    for term in (term for term in terms if term.users):
        yield replace(term, definitions=tuple(each for each in term.definitions if each.is_note))


def _redefinition(
    old: Sequence[Definition], new: Sequence[Definition]
) -> tuple[Change, list[tuple[Definition | None, Definition | None]]]:
    """Each new passage is paired with the one that it replaces: one in the same home, or else one that is gone."""
    came, gone = _lacking_in(old, new), _lacking_in(new, old)
    pairs: list[tuple[Definition | None, Definition | None]] = []
    changes: set[Change] = set()
    for definition in came:
        rivals = (each for each in gone if each.home == definition.home)
        same_home = max(rivals, key=partial(_words_shared, definition), default=None)
        former = same_home or next((each for each in gone if not each.is_note), None)
        if former is None and not definition.is_note:
            is_first = all(each.is_note for each in old)
            changes.add("lifted" if is_first else "redefined")
            pairs += [(note, definition) for note in _first_notes(old if is_first else ()) or [None]]
        else:
            former = former or next(iter(gone), None)
            changes.add("redefined" if same_home else "moved" if former else "redefined" if old else "homed")
            pairs.append((former, definition))
        gone = [each for each in gone if all(each is not paired for paired, _ in pairs)]
    ranked: list[Change] = ["lifted", "moved", "redefined", "homed"]
    return next((each for each in ranked if each in changes), "undefined"), [*pairs, *((each, None) for each in gone)]


def _lacking_in(others: Sequence[Definition], definitions: Sequence[Definition]) -> list[Definition]:
    known = {(each.home, wording(each.text)) for each in others}
    return [each for each in definitions if (each.home, wording(each.text)) not in known]


def _words_shared(one: Definition, other: Definition) -> int:
    return len(set(wording(one.text).split()) & set(wording(other.text).split()))


def _first_notes(definitions: Sequence[Definition]) -> list[Definition | None]:
    """One from each home, where the surest comes first."""
    return list({each.home: each for each in reversed(definitions) if each.is_note}.values())
