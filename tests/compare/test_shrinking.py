import pytest
from hypothesis import given
from hypothesis import strategies as st

from conformkit.compare import first_difference, hoist_children, remove_items, remove_members, simplify_scalars
from conformkit.compare.shrinking import Shrinker

PASSES = {step.__name__: step for step in (remove_members, remove_items, hoist_children, simplify_scalars)}


def test_all_that_does_not_matter_is_taken_away():
    value = {"all": [{"op": "equals", "value": 10}, {"not": {"op": "in", "value": [5, 77, "x"]}}], "title": "Long"}
    assert Shrinker(value, lambda variant: "77" in str(variant), 1000).shrink(PASSES) == {"value": [77]}


@given(st.lists(st.integers(0, 9), max_size=30))
def test_a_list_shrinks_to_the_items_that_matter(padding):
    def holds(items):
        return 100 in items and 200 in items

    assert Shrinker([*padding, 100, *padding, 200], holds, 1000).shrink(PASSES) == [100, 200]


def test_shrinking_ends_even_when_a_pass_makes_things_larger():
    assert Shrinker([1], lambda _: True, 10**9).shrink({"grow": lambda items: [items * 2, items]}) == [1]


def test_the_budget_bounds_the_tries():
    tried = []
    Shrinker(list(range(100)), tried.append, 7).shrink(PASSES)
    assert len(tried) == 7


@pytest.mark.parametrize(
    ("first", "second", "place"),
    [
        ({"a": [0]}, {"a": [False]}, "a[0]"),
        ({"a": None}, {}, "a"),
        ({"a": {"b": [1]}}, {"a": {"b": [1, 2]}}, "a.b[1]"),
        ({"a": []}, {"a": {}}, "a"),
        ({"a": 1, "b": 2}, {"b": 2.0, "a": 1}, None),
    ],
)
def test_values_differ_as_json_values_do(first, second, place):
    difference = first_difference(first, second)
    assert (difference and difference.place) == place
