"""Cutting a call into requests, and joining what their replies say (retrieval-provider §8, Batch chunking)."""

from collections.abc import Sequence
from typing import Any


def split(texts: Sequence[str], size: int | None) -> list[Sequence[str]]:
    """Consecutive slices of at most `size` texts. Only the count decides; tokens are never estimated (§8.3)."""
    step = size or len(texts)
    return [texts[start : start + step] for start in range(0, len(texts), step)]


def total(figures: Sequence[int | None]) -> int | None:
    """The sum over all chunks, or None if any chunk lacks its figure: a partial sum is one that nobody reported."""
    reported = [figure for figure in figures if figure is not None]
    return sum(reported) if len(reported) == len(figures) else None


def raw_of(replies: list[Any]) -> Any:
    """One request's reply as it is, and several as a list in request order."""
    return replies[0] if len(replies) == 1 else replies
