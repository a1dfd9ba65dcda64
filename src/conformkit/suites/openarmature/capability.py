"""Telling which capability a fixture belongs to."""

from collections.abc import Sequence
from pathlib import Path

from conformkit.suites.openarmature.forms import WrittenCase
from conformkit.suites.openarmature.judge.claims import claims_of
from conformkit.suites.openarmature.scenario import CAPABILITIES
from conformkit.suites.openarmature.split import split
from conformkit.suites.openarmature.vocabulary import Vocabulary


def from_folder(folder: Path) -> str | None:
    """`<capability>/conformance` (§3.1), or `<capability>`."""
    folder = folder.absolute()
    name = folder.parent.name if folder.name == "conformance" else folder.name
    return name if name in CAPABILITIES else None


def from_content(cases: Sequence[WrittenCase], vocabulary: Vocabulary) -> str:
    """The capability under which the cases make most sense.

    That is the one with the fewest problems and unbound claims. Among equals it is the last capability whose
    directives the cases use, since a fixture borrows only from earlier ones.
    """

    def misfit(capability: str) -> tuple[int, int, int]:
        splits = [split(case, capability, vocabulary) for case in cases]
        owners = {vocabulary.capability_of(use.entry) for each in splits for use in each.uses if use.entry}
        claims = {str(path[-1]) for each in splits for path in each.claims} - vocabulary.claims.get(
            capability, {}
        ).keys()
        unbound = sum(claims_of(capability).find(name) is None for name in claims)
        rank = CAPABILITIES.index(capability)
        borrowed_from_later = sum(CAPABILITIES.index(owner) > rank for owner in owners)
        return sum(len(each.problems) for each in splits) + unbound, borrowed_from_later, rank

    return min(CAPABILITIES, key=misfit)
