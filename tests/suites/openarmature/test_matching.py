from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from conformkit.suites.openarmature.judge.lists import Each, Every, Some, Subsequence, Unordered
from conformkit.suites.openarmature.judge.match import Ledger, Site
from conformkit.suites.openarmature.judge.records import Record, plain
from conformkit.suites.openarmature.judge.relations import AT_LEAST, CONTAINS, LACKS
from conformkit.suites.openarmature.judge.values import EXACT, VALUE, Data
from conformkit.suites.openarmature.judge.view import Missing, View
from conformkit.suites.openarmature.observation import Observation
from conformkit.suites.openarmature.scenario import Scenario
from tests.suites.openarmature.fixtures import OLDEST

A, B = "<trace_id_a>", "<trace_id_b>"
UUID = "3f2b8a1e-5c4d-4e6f-8a7b-9c0d1e2f3a4b"
VIEW = View(Scenario("graph-engine", {}, ()), Observation([], {"parameters": {"implementation_name": "mine"}}))


def mismatches(matcher, expected, observed):
    return matcher.match(
        expected, observed, Site(("x",), VIEW, OLDEST.rulebook("graph-engine"), Ledger(frozenset({A, B})))
    ).mismatches


def holds(matcher, expected, observed):
    return not mismatches(matcher, expected, observed)


@pytest.mark.parametrize(
    ("matcher", "expected", "right", "wrong"),
    [
        (VALUE, [0], [0.0], [False]),
        (VALUE, True, True, 1),
        (VALUE, "1", "1", 1),
        (VALUE, [1], [1], [1, 2]),
        (VALUE, {"a": 1}, {"a": 1, "b": 2}, {"b": 2}),
        (VALUE, {"a": None}, {"a": None}, {}),
        (VALUE, {"a": {}}, {"a": {"b": 1}}, {"a": None}),
        (VALUE, {"raw": {"a": 1}}, {"raw": {"a": 1}, "b": 2}, {"raw": {"a": 1, "b": 2}}),
        (EXACT, {"a": {"b": 1}}, {"a": {"b": 1}}, {"a": {"b": 1, "c": None}}),
        (Data(typed=True), 1, 1, 1.0),
        (Data(typed=True), 1.0, 1, 1.5),
        (VALUE, "<uuid>", UUID, UUID.replace("-4e6f", "-1e6f")),
        (VALUE, "<uuid>", UUID, UUID + "\n"),
        (VALUE, "<uuid-hex-5-a>", UUID.replace("-", ""), UUID),
        (VALUE, "<any-string>", " ", ""),
        (VALUE, "<unknown>", "<unknown>", "anything"),
        (VALUE, {"non_empty_string": True}, "x", ""),
        (VALUE, {"harness_parameterized": "implementation_name"}, "mine", "other"),
        (VALUE, [A, A], ["x", "x"], ["x", "y"]),
        (VALUE, [A, B], ["x", "x"], ["x", None]),
        (Record(plain("a")), {"a": None}, {}, {"a": 0}),
        (Unordered(), [{}, {"a": 1}], [{"a": 1}, {"a": 2}], [{"a": 2}, {"a": 2}]),
        (Unordered(), [1, 1, 2], [2, 1, 1], [1, 2, 2]),
        (Some(), {"a": 1}, [{}, {"a": 1}], []),
        (Every(), {"a": 1}, [{"a": 1}], []),
        (Subsequence(), [1, 3], [1, 2, 3], [3, 2, 1]),
        (Each(LACKS), ["a"], {"b": 1}, {"a": None}),
        (LACKS, "a", [], None),
        (CONTAINS, "a", "cat", "CAT"),
        (AT_LEAST, 1, 1, True),
    ],
)
def test_a_matcher_tells_right_from_wrong(matcher, expected, right, wrong):
    assert holds(matcher, expected, right)
    assert not holds(matcher, expected, wrong)
    assert not holds(matcher, expected, Missing())


def test_a_misspelt_key_is_named_even_where_null_is_expected():
    [mismatch] = mismatches(VALUE, {"node_nam": None}, {"node_name": "a"})
    assert "`node_nam`" in mismatch.message
    assert "Did you mean `node_name`?" in mismatch.message


def test_a_token_is_bound_by_the_pairing_that_the_rest_of_the_case_needs():
    matcher = Data(keys={"traces": Unordered()})
    assert holds(matcher, {"traces": [A, B], "link": A}, {"traces": ["x", "y"], "link": "y"})
    assert not holds(matcher, {"traces": [A, B], "link": A}, {"traces": ["x", "y"], "link": "z"})


def test_many_entries_that_share_a_token_are_paired_without_trying_each_order():
    assert holds(Unordered(), [{"id": A}] * 60, [{"id": "x"}] * 60)
    assert not holds(Unordered(), [{"id": A}] * 60, [{"id": "x"}] * 59 + [{"id": "y"}])


VALUES = st.recursive(
    st.sampled_from([None, True, False, 0, 1, 2.5, "", "a"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("abc"), inner, max_size=3),
    max_leaves=6,
)


def canonical(value):
    if isinstance(value, dict):
        return sorted((key, canonical(item)) for key, item in value.items()), "mapping"
    return [canonical(item) for item in value] if isinstance(value, list) else repr(value)


@given(VALUES, VALUES)
def test_an_exact_match_is_equality(expected, observed):
    assert holds(EXACT, expected, expected)
    assert holds(EXACT, expected, observed) == (canonical(expected) == canonical(observed))


def lists_of(values, size):
    return st.lists(st.dictionaries(st.sampled_from("ab"), st.sampled_from(values)), min_size=size, max_size=size)


@given(st.integers(0, 4).flatmap(lambda size: st.tuples(lists_of(["x", A, B], size), lists_of(["x", "y"], size))))
def test_an_unordered_list_holds_when_some_order_and_binding_do(lists):
    expected, observed = lists
    by_search = any(
        all(
            item.get(key) == binding[value]
            for entry, item in zip(expected, order, strict=True)
            for key, value in entry.items()
        )
        for order in permutations(observed)
        for binding in ({"x": "x", A: a, B: b} for a in "xy" for b in "xy")
    )
    assert holds(Unordered(), expected, observed) == by_search


class Counting(Record, frozen=True):
    """A record of `a` and `b` that counts its comparisons."""

    calls = []

    def match(self, expected, observed, site):
        self.calls.append(None)
        return super().match(expected, observed, site)


@pytest.mark.parametrize("wrong", [0, 1, 500])
def test_a_long_unordered_list_takes_a_few_comparisons_for_each_entry(wrong):
    record = Counting(plain("a", "b"))
    record.calls.clear()
    observed = [{"a": index, "b": index < wrong} for index in range(500)]
    found = mismatches(Unordered(record), [{"a": index, "b": False} for index in reversed(range(500))], observed)
    assert {each.path[-1] for each in found} == ({"b"} if wrong else set())
    assert len(record.calls) < 20 * 500


@given(
    st.lists(st.tuples(st.sampled_from([{}, {"a": 0}, {"a": 1}, {"b": A}]), st.integers(0, 1), st.sampled_from("xy")))
)
def test_a_list_holds_alike_whether_or_not_it_is_long(rows):
    expected, observed = [entry for entry, _, _ in rows], [{"a": a, "b": b} for _, a, b in rows]
    padding = list(range(20))
    short = holds(Unordered(), expected, observed)
    assert holds(Unordered(), expected + padding, padding + observed) == short
