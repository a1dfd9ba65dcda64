import base64
import json
import pickle
from collections import OrderedDict
from decimal import Decimal, localcontext
from enum import StrEnum
from fractions import Fraction
from random import Random

import pytest
import rfc8785
from hypothesis import given
from hypothesis import strategies as st

from conformkit import jps
from conformkit.suites.judgment_pack.edition import nearest
from conformkit.suites.judgment_pack.generate import generate_scenario
from conformkit.suites.judgment_pack.scenario import Evaluate
from tests.packs import EXTENSION, REQUIRES_EXTENSION, answer, fact, pack, rule


def read_lines(file):
    return [json.loads(line) for line in file.read_bytes().splitlines()]


def test_generated_cases_get_the_answer_of_both_public_evaluators(shared):
    cases = read_lines(shared / "cases/judgment-pack/generated.jsonl")
    assert len(cases) == 740
    for case in cases:
        evidence = json.dumps(case["evidence"]) if "evidence" in case else None
        for form in (case["pack"], json.dumps(case["pack"])):
            try:
                got = jps.evaluate(
                    form,
                    json.dumps(case["facts"]),
                    evidence,
                    supported_extensions=case["supportedExtensions"],
                    supported_versions=["0.2.0-draft"],
                ).canonical()
            except jps.EvaluationError as error:
                got = error.error_class
            assert got == (case.get("expectedErrorClass") or rfc8785.dumps(case["expectedDisposition"])), case["id"]


def test_edge_cases_get_an_answer_that_the_spec_allows(shared):
    cases = read_lines(shared / "cases/judgment-pack/edge-cases.jsonl")
    assert len(cases) == 42
    for case in cases:
        facts = case["factsText"] if "factsText" in case else base64.b64decode(case["factsBase64"])
        assert answer(case["packText"], facts, case.get("evidenceText")) in case["allowed"], case["id"]


def test_a_pointer_does_not_index_a_string():
    assert answer(pack(fact("/a/0", value="x")), {"a": "xyz"}) == "unknown"
    assert answer(pack(fact("/a/0", value="x")), {"a": ["x"]}) == "yes"


@pytest.mark.parametrize("bad_pack", [False, True])
@pytest.mark.parametrize("bad_input", [False, True])
@pytest.mark.parametrize("unsupported", [False, True])
@pytest.mark.parametrize("exhausted", [False, True])
def test_the_first_class_that_applies_is_reported(bad_pack, bad_input, unsupported, exhausted):
    applying = zip(jps.ErrorClass, (bad_pack, bad_input, unsupported, exhausted), strict=True)
    assert answer(
        pack(fallbackOutcome="ghost" if bad_pack else "no", **REQUIRES_EXTENSION),
        {"a": 1},
        {"ghost" if bad_input else "form": "present"},
        supported_extensions=[] if unsupported else [EXTENSION],
        limits=jps.Limits(work=1 if exhausted else 100),
    ) == next((name for name, applies in applying if applies), "yes")


def test_loading_leaves_the_extension_check_until_after_the_inputs():
    loaded = jps.load_pack(pack(**REQUIRES_EXTENSION))
    with pytest.raises(jps.EvaluationError) as raised:
        loaded.evaluate("{")
    assert (raised.value.error_class, raised.value.document) == ("malformed-input", "facts")
    assert loaded.evaluate({"a": 1}, supported_extensions={EXTENSION}).outcome_id == "yes"


def test_one_string_is_not_taken_for_a_set_of_extensions():
    with pytest.raises(TypeError, match="collection of names"):
        jps.evaluate(pack(**REQUIRES_EXTENSION), {}, supported_extensions=f"{EXTENSION}-two")


def test_an_error_names_its_place_and_crosses_processes():
    with pytest.raises(jps.EvaluationError) as raised:
        jps.evaluate(pack(), "{}", '{\n"from": "present"}')
    error = pickle.loads(pickle.dumps(raised.value))
    assert (error.error_class, error.phase, error.diagnostics[0].line) == ("malformed-input", "preflight", 2)
    assert 'did you mean "form"?' in str(error)


decimals = st.builds(
    "{}.{}".format, st.sampled_from(["0", "-0", "9", "10", "-10", "1" * 40]), st.text("09", min_size=1)
)


@given(decimals, decimals)
def test_decimals_are_ordered_as_fractions_whatever_the_decimal_context(value, bound):
    with localcontext(prec=2, traps=[]):
        got = answer(pack(fact(operator="less-than", value=bound)), {"a": value})
    assert got == ("yes" if Fraction(value) < Fraction(bound) else "no")


class Colour(StrEnum):
    RED = "red"


@pytest.mark.parametrize(
    ("operand", "value", "expected"),
    [
        (0.1, Decimal("0.10"), "yes"),
        (10**30, 1e30, "yes"),
        (2**53, 2**53 + 1, "no"),
        ([1], (True,), "no"),
        ({"x": ["red"]}, OrderedDict(x=(Colour.RED,)), "yes"),
        (1, float("nan"), "malformed-input"),
        (1, {1: 2}, "malformed-input"),
        (1, {1}, "malformed-input"),
    ],
)
def test_parsed_data_means_what_its_json_would(operand, value, expected):
    assert answer(json.dumps(pack(fact(value=operand))), {"a": value}) == expected


def test_a_parsed_pack_may_hold_enums_and_tuples_but_no_set():
    assert answer(pack(fact(value="x"), fallbackOutcome=StrEnum("Id", ["no"]).no), {"a": "y"}) == "no"
    assert answer(pack(fact(operator="in", value=("x", "y"))), {"a": "y"}) == "yes"
    assert answer(pack(fact(operator="in", value={"x", "y"})), {"a": "y"}) == "pack-not-conformant"


def test_a_loaded_pack_does_not_follow_later_edits():
    document = pack(fact(value=["x"]))
    loaded = jps.load_pack(document)
    document["rules"][0]["when"]["value"].append("y")
    assert loaded.evaluate({"a": ["x"]}).outcome_id == loaded.explain({"a": ["x"]}).disposition.outcome_id == "yes"


def sound_scenarios(count):
    for seed in range(count):
        task = generate_scenario(Random(seed), nearest("0.2.0-draft"))
        if isinstance(task, Evaluate) and answer(task.pack, task.facts, task.evidence) not in tuple(jps.ErrorClass):
            yield task


def test_neither_the_order_of_collections_nor_explaining_changes_a_disposition():
    tasks = list(sound_scenarios(300))
    assert len(tasks) > 100
    for task in tasks:
        document = json.loads(task.pack)
        collections = document.keys() & {"rules", "exceptions", "evidenceRequirements"}
        turned = document | {name: document[name][::-1] for name in collections}
        explained = jps.load_pack(turned).explain(task.facts, task.evidence)
        assert explained.disposition == jps.evaluate(task.pack, task.facts, task.evidence)


def test_an_explanation_names_what_decided_each_condition():
    both = {"op": "all", "conditions": [fact("/a"), fact("/b")]}
    waiver = {"id": "x", "description": "d", "when": fact(), "onUnknown": "ignore"}
    document = pack(
        rules=[rule("both", both), rule("large", fact("/a", "greater-than", "5")), rule("waived")],
        exceptions=[waiver | {"effect": "suppress-rule", "targetRule": "waived"}],
    )
    steps = {step.id: step for step in jps.load_pack(document).explain({"a": 1}).steps}
    assert (steps["x"].result, steps["x"].causes) == ("true", ('fact "/a" is the number 1',))
    assert (steps["both"].result, steps["both"].causes) == ("unknown", ('fact "/b" is missing',))
    assert "only a decimal in a string" in steps["large"].causes[0]
    assert steps["waived"].result == "skipped"
