"""Differential testing: give two drivers the same inputs, group their disagreements, and shrink each."""

from conformkit.compare.comparer import Comparer, ShrinkPass
from conformkit.compare.difference import Difference, first_difference
from conformkit.compare.shrinking import everywhere, hoist_children, remove_items, remove_members, simplify_scalars

__all__ = [
    "Comparer",
    "Difference",
    "ShrinkPass",
    "everywhere",
    "first_difference",
    "hoist_children",
    "remove_items",
    "remove_members",
    "simplify_scalars",
]
