"""Choosing cases: by keyword, and by shard."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from conformkit import __version__
from conformkit.runner.cases import AnyCase, BrokenCase, Case, Listed, Listing, LoadOptions
from conformkit.runner.errors import CannotRun
from conformkit.runner.runs import Shard
from conformkit.runner.storage import read_file


def select(cases: Sequence[Listed], keywords: Sequence[str]) -> list[Listed]:
    """The cases that any keyword picks. A keyword that picks none is refused, so a typo cannot pass."""
    if not keywords:
        return list(cases)
    chosen = set[str]().union(*(_picked(cases, keyword) for keyword in keywords))
    return [case for case in cases if case.id in chosen]


def take_shard(cases: Sequence[Listed], index: int, count: int, content: Iterable[str]) -> tuple[list[Listed], Shard]:
    """Deal the cases out in turn, which spreads a slow folder over all the shards. `content` is from `content_of`."""
    ids = digest_of(case.id for case in cases)
    return list(cases[index - 1 :: count]), Shard(index, count, len(cases), ids, digest_of(content))


def content_of(cases: Sequence[AnyCase], options: LoadOptions) -> str:
    """A digest of all that one file's cases are judged by, so that shards of different revisions cannot be merged.

    It is the same wherever the suite is checked out, and whatever its line ends.
    """
    files = {Path(case.file) for case in cases}
    texts = [read_file(file).replace(b"\r\n", b"\n") for file in files if file.is_file()]
    played = [(case.spec_version, case.errata, isinstance(case, Case) and case.scenario) for case in cases]
    return digest_of(
        [ascii([__version__, options.errata, options.thorough, options.strict_homes, options.plugins, texts, played])]
    )


def digest_of(ids: Iterable[str]) -> str:
    import hashlib

    return hashlib.sha256(ascii(sorted(ids)).encode()).hexdigest()[:16]


def _picked(cases: Sequence[Listing], keyword: str) -> set[str]:
    if any(case.id == keyword for case in cases):
        return {keyword}
    if any(bracket in keyword and not any(bracket in case.id for case in cases) for bracket in "()"):
        raise CannotRun(f"-k {keyword!r} has a bracket. `and` binds before `or`, and -k may be repeated.")
    alternatives = [alternative.split(" and ") for alternative in keyword.casefold().split(" or ")]
    ids = {case.id for case in cases if any(all(_holds(term, case) for term in terms) for terms in alternatives)}
    if not ids:
        raise CannotRun(f"no case found: -k {keyword!r} matches none of the {len(cases)} case ids")
    return ids


def _holds(term: str, case: Listing) -> bool:
    term, name = term.strip(), case.id.casefold()
    if term.startswith("not "):
        return not _holds(term.removeprefix("not "), case)
    # A file that did not load stands in for the cases that it should have held.
    return term in name or (isinstance(case, BrokenCase) and term.startswith(f"{name}::"))
