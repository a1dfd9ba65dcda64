"""Choosing cases: by keyword, and by shard."""

from collections.abc import Iterable, Sequence

from conformkit.runner.cases import AnyCase, BrokenCase
from conformkit.runner.errors import CannotRun
from conformkit.runner.runs import Shard


def select(cases: Sequence[AnyCase], keywords: Sequence[str]) -> list[AnyCase]:
    """The cases that any keyword picks. A keyword that picks none is refused, so a typo cannot pass."""
    if not keywords:
        return list(cases)
    chosen = set[str]().union(*(_picked(cases, keyword) for keyword in keywords))
    return [case for case in cases if case.id in chosen]


def take_shard(cases: Sequence[AnyCase], index: int, count: int) -> tuple[list[AnyCase], Shard]:
    """Deal the cases out in turn, which spreads a slow folder over all the shards."""
    return list(cases[index - 1 :: count]), Shard(index, count, len(cases), digest_of(case.id for case in cases))


def digest_of(ids: Iterable[str]) -> str:
    import hashlib

    return hashlib.sha256(ascii(sorted(ids)).encode()).hexdigest()[:16]


def _picked(cases: Sequence[AnyCase], keyword: str) -> set[str]:
    if any(case.id == keyword for case in cases):
        return {keyword}
    alternatives = [alternative.split(" and ") for alternative in keyword.casefold().split(" or ")]
    ids = {case.id for case in cases if any(all(_holds(term, case) for term in terms) for terms in alternatives)}
    if not ids:
        raise CannotRun(f"no case found: -k {keyword!r} matches none of the {len(cases)} case ids")
    return ids


def _holds(term: str, case: AnyCase) -> bool:
    term, name = term.strip(), case.id.casefold()
    if term.startswith("not "):
        return not _holds(term.removeprefix("not "), case)
    # A file that did not load stands in for the cases that it should have held.
    return term in name or (isinstance(case, BrokenCase) and term.startswith(f"{name}::"))
