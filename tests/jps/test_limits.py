import json
import tracemalloc

import pytest

from conformkit import jps
from tests.packs import answer, fact, pack, rule


def nested(depth):
    return "[" * depth + "]" * depth


@pytest.mark.parametrize(
    "text", [nested(200_000), "[" * 200_000, '{"a":' * 200_000, '"\\\\"' + "[" * 200_000], ids=range(4)
)
def test_deep_nesting_is_refused_in_any_input(text):
    assert answer(text, "{}") == answer(pack(), text) == answer(pack(), "{}", text) == "malformed-input"
    assert jps.validate(text).diagnostics[0].code == "JPS-CARRIER-LIMIT"


@pytest.mark.parametrize("form", [str, json.loads])
def test_the_depth_limit_is_exact(form):
    assert answer(pack(), form(nested(128))) == "unknown"
    assert answer(pack(), form(nested(129))) == "malformed-input"


def test_brackets_in_a_string_are_no_nesting():
    assert answer(pack(), json.dumps({"a": 1, "b": '\\"' + "[" * 500})) == "yes"


def test_data_that_holds_itself_is_refused():
    loop = {}
    loop["a"] = [loop]
    assert answer(pack(), loop) == "malformed-input"


def test_the_deepest_pack_that_can_be_admitted_is_evaluated_and_explained():
    when = fact()
    for _ in range(196):
        when = {"op": "not", "condition": when}
    loaded = jps.load_pack(json.dumps(pack(when)), limits=jps.Limits(depth=200))
    assert loaded.explain({"a": 1}).disposition.outcome_id == "yes"


@pytest.mark.parametrize("form", [dict, json.dumps])
@pytest.mark.parametrize("facts", [{"a": "x" * 51}, {"x" * 51: 1}, {"a": ["x" * 51]}])
def test_a_long_string_or_name_is_refused(form, facts):
    assert answer(pack(), form(facts), limits=jps.Limits(string_length=50)) == "malformed-input"
    assert answer(pack(), form(facts), limits=jps.Limits(string_length=51)) != "malformed-input"


@pytest.mark.parametrize("character", ["x", '"', "\\", "\n", "\u00e9"])
def test_a_long_string_is_found_wherever_it_stands_and_however_it_is_escaped(character):
    loaded = jps.load_pack(pack(), limits=jps.Limits(string_length=51))
    for indent in range(60):
        loaded.evaluate(" " * indent + json.dumps(character * 51, ensure_ascii=False))
        with pytest.raises(jps.EvaluationError, match="a string is over the limit"):
            loaded.evaluate(" " * indent + json.dumps(character * 52, ensure_ascii=False))


@pytest.mark.parametrize("form", [dict, json.dumps])
def test_the_limits_hold_for_a_pack_without_numbers(form):
    def extended(value):
        return form(pack(fact(value=True), extensions={"com.example.policy": value}))

    short, shallow = jps.Limits(string_length=50), jps.Limits(depth=6)
    assert jps.validate(extended("x" * 50), limits=short)
    assert not jps.validate(extended("x" * 51), limits=short)
    assert not jps.validate(extended({"x" * 51: True}), limits=short)
    assert jps.validate(extended([{"a": [{}]}]), limits=shallow)
    assert not jps.validate(extended([{"a": [{"b": []}]}]), limits=shallow)


def test_size_is_counted_in_bytes():
    facts = '"' + "\u00e9" * 49 + '"'
    assert answer(pack(), facts, limits=jps.Limits(document_bytes=100)) == "unknown"
    assert answer(pack(), facts, limits=jps.Limits(document_bytes=99)) == "malformed-input"


@pytest.mark.parametrize("form", [list, json.dumps])
def test_a_list_of_zeros_takes_little_more_memory_than_the_list(form):
    loaded, facts = jps.load_pack(pack()), form([0] * 50_000)
    tracemalloc.start()
    try:
        loaded.evaluate(facts)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 50_000 * 30


def test_a_number_that_cannot_be_held_exactly_is_refused_not_rounded():
    assert answer(pack(), '{"a": 1e99999999999999999999}') == "malformed-input"


@pytest.mark.parametrize(
    "document",
    [
        pack(rules=[rule(f"r{n}") for n in range(4)]),
        pack(fact(operator="in", value=[1, 2, 3, 4])),
        pack({"op": "any", "conditions": [fact()] * 4}),
    ],
)
def test_a_large_collection_is_admitted_and_then_exhausts_the_evaluation(document):
    assert answer(document, {"a": 1}, limits=jps.Limits(collection_size=4)) == "yes"
    loaded = jps.load_pack(document, limits=jps.Limits(collection_size=3))
    with pytest.raises(jps.EvaluationError, match="4 items") as raised:
        loaded.evaluate({"a": 1})
    assert (raised.value.error_class, raised.value.phase) == ("resource-exhaustion", "evaluation")


def test_work_is_charged_only_for_the_stages_that_are_reached():
    document = pack(applicability=fact("/b"))
    assert answer(document, {"a": 1, "b": 1}, limits=jps.Limits(work=6)) == "yes"
    assert answer(document, {"a": 1, "b": 1}, limits=jps.Limits(work=5)) == "resource-exhaustion"
    assert answer(document, {"a": 1, "b": 2}, limits=jps.Limits(work=5)) == "not-applicable"


def test_ten_thousand_rules_are_within_the_defaults():
    document = pack(rules=[rule(f"r{n}", fact(value=n)) for n in range(10_000)])
    assert answer(json.dumps(document), {"a": 9_999}) == "yes"


@pytest.mark.parametrize("limits", [{"work": 0}, {"depth": 201}])
def test_a_limit_that_cannot_be_kept_is_refused(limits):
    with pytest.raises(ValueError, match=next(iter(limits))):
        jps.Limits(**limits)
