"""The orders that each engine prices by a table with one rule for each tier."""

from collections.abc import Callable
from typing import Any

from benchmarks.measuring import Trial

TIERS = 1_000


def looking_up(
    orders: int, evaluate: Callable[[Any], Any], outcome: Callable[[Any], object], *, total: object
) -> Trial:
    """The orders are spread evenly over the tiers. `total` is ten, as the engine wants an amount written."""
    tiers = [(2 * order + 1) * TIERS // (2 * orders) for order in range(orders)]
    facts = [{"order": {"tier": f"tier-{tier}", "total": total}} for tier in tiers]
    expected = [f"price-{tier}" for tier in tiers]
    return Trial(lambda: list(map(evaluate, facts)), expected, lambda answers: list(map(outcome, answers)))
