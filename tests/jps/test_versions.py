import json

import pytest
import rfc8785
from hypothesis import given
from hypothesis import strategies as st

from conformkit import jps
from tests.packs import EXTENSION, REQUIRES_EXTENSION, answer, fact, pack, rule

ANNOTATIONS = "org.judgmentpack.annotations"
QUEUE = {"kind": "queue", "name": "Review"}
REFERENCE = {"op": "fact", "path": "/a", "operator": "in", "valueSet": "s"}


def current(when=None, **members):
    return pack(when, specVersion="0.6.0") | members


def value_set(*values, name="s"):
    return {"id": name, "entries": [{"value": value} for value in values]}


def escalation(*routes, triggers=("unknown",)):
    return {"triggers": list(triggers), "routes": list(routes)}


def annotated(labels):
    return {"extensions": {ANNOTATIONS: labels}}


def faults(document, **options):
    found = jps.validate(document, **options).diagnostics
    return [(each.code.removeprefix("JPS-").removeprefix("STRUCTURE-"), each.pointer) for each in found]


def accepting(document):
    return [each for each in jps.SPEC_VERSIONS if jps.validate(document | {"specVersion": each}).result != "invalid"]


@pytest.fixture
def corpus(shared):
    return shared / "suites/judgment-pack-0.6.0/conformance/evaluation"


@pytest.mark.parametrize(("manifest", "count"), [("manifest.json", 103), ("staged/cases.json", 15)])
@pytest.mark.parametrize("selector", ["0.5.0", "0.6.0"])
def test_every_row_of_the_newest_corpus_holds(corpus, manifest, count, selector):
    cases = json.loads((corpus / manifest).read_bytes())["cases"]
    assert len(cases) == count
    for case in cases:
        text = ((corpus / manifest).parent / case["pack"]).read_text("utf-8").replace('"0.6.0"', f'"{selector}"')
        evidence = json.dumps(case["evidenceAvailability"]) if "evidenceAvailability" in case else None
        try:
            got = jps.evaluate(
                text, json.dumps(case["facts"]), evidence, supported_extensions=case["supportedExtensions"]
            ).canonical()
        except jps.EvaluationError as error:
            got = "refused for its selector alone" if "/specVersion" in str(error) else error.error_class
        assert got == (case.get("expectedErrorClass") or rfc8785.dumps(case["expectedDisposition"])), case["id"]


def test_evaluation_forms_are_those_that_the_corpus_records(corpus):
    manifest = json.loads((corpus / "manifest.json").read_bytes())
    packs = {case["id"]: case["pack"] for case in manifest["cases"]}

    def form(file):
        return jps.load_pack((corpus / file).read_bytes()).evaluation_form()

    twins = [pair["cases"] for pair in manifest["pairs"] if pair["basis"] == "evaluation-form"]
    assert len(twins) > 10
    for first, *others in twins:
        assert all(form(packs[other]) == form(packs[first]) for other in others)
    for file in manifest["ownEvaluationForm"]:
        assert form(file) == json.loads((corpus / file).read_bytes())


def test_the_evaluation_form_drops_only_the_extensions_that_it_empties():
    rules = [rule("a", REFERENCE) | annotated({"k": "v"}), rule("b") | {"extensions": {}}]
    document = current(rules=rules, valueSets=[value_set(0.1, 10**30)], extensions={ANNOTATIONS: {"k": "v"}, "a.b": 1})
    expected = current(rules=[rule("a", fact("/a", "in", [0.1, 10**30])), rules[1]], extensions={"a.b": 1})
    assert jps.load_pack(document).evaluation_form() == expected


@pytest.mark.parametrize(
    ("members", "selectors"),
    [
        ({}, ["0.2.0-draft", "0.3.0", "0.5.0", "0.6.0"]),
        ({"title": "\ud800"}, ["0.2.0-draft"]),
        ({"profile": "extended"}, ["0.3.0", "0.5.0", "0.6.0"]),
        ({"escalation": escalation({"target": QUEUE})}, ["0.3.0", "0.5.0", "0.6.0"]),
        ({"valueSets": []}, ["0.5.0", "0.6.0"]),
        (annotated({"k": "v"}), ["0.5.0", "0.6.0"]),
        (REQUIRES_EXTENSION | {"extensions": {"a.b": [{"extensions": {EXTENSION: 1}}]}}, ["0.3.0"]),
        (REQUIRES_EXTENSION | {"extensions": {"a.b": {"extensions": [EXTENSION]}}}, []),
    ],
)
def test_the_selector_picks_the_rules(members, selectors):
    assert accepting(pack(**members)) == selectors


@pytest.mark.parametrize("selector", ["0.4.0", "0.6", 6, ["0.6.0"]])
def test_an_unknown_selector_is_told_the_known_ones(selector):
    (found,) = jps.validate(pack(specVersion=selector)).diagnostics
    assert found.code == "JPS-STRUCTURE-SPEC-VERSION"
    assert found.message.startswith('expected one of "0.2.0-draft", "0.3.0", "0.5.0", "0.6.0", found')


def test_a_caller_can_restrict_the_versions():
    assert faults(pack(), supported_versions={"0.6.0"}) == [("SPEC-VERSION", "/specVersion")]
    assert answer(current(), {"a": 1}, supported_versions=["0.5.0"]) == "pack-not-conformant"
    assert jps.load_pack(current(), supported_versions=["0.6.0"]).spec_version == "0.6.0"
    for wrong, error in (([], ValueError), (["0.4.0"], ValueError), ("0.6.0", TypeError)):
        with pytest.raises(error, match="supported_versions"):
            jps.validate(current(), supported_versions=wrong)


def test_an_unsupported_profile_is_the_only_diagnostic():
    found = jps.validate(current(profile="extended", title=""), supported_profiles=["base"])
    assert found.result == "unsupported"
    assert [(each.code, each.profile) for each in found.diagnostics] == [("profile-unsupported", "extended")]
    assert jps.validate(current(), supported_profiles=[]).diagnostics[0].profile == "base"
    assert answer(current(profile="extended"), {}, supported_profiles=["base"]) == "pack-not-conformant"
    assert faults(current(profile=None), supported_profiles=["base"]) == [("ENUM", "/profile")]


@pytest.mark.parametrize(("profile", "factor"), [("base", 1), ("extended", 2)])
@pytest.mark.parametrize(
    ("base", "code", "members"),
    [
        (8, "MAXITEMS", lambda n: {"escalation": escalation(*[{"target": QUEUE}] * n)}),
        (16, "MAX-PROPERTIES", lambda n: annotated({f"k{each}": "v" for each in range(n)})),
        (16, "MAXITEMS", lambda n: annotated({"k": list(map(str, range(n)))})),
        (64, "MAX-LENGTH", lambda n: annotated({"k" * n: "v"})),
        (256, "MAX-LENGTH", lambda n: annotated({"k": "\U0001f600" * n})),
        (64, "MAXITEMS", lambda n: {"valueSets": [value_set(1, name=f"s{each}") for each in range(n)]}),
        (512, "MAXITEMS", lambda n: {"valueSets": [value_set(*range(n))]}),
    ],
)
def test_each_ceiling_is_exact_under_each_profile(profile, factor, base, code, members):
    assert faults(current(profile=profile, **members(base * factor))) == []
    assert [each for each, _ in faults(current(profile=profile, **members(base * factor + 1)))] == [code]


@pytest.mark.parametrize(
    ("members", "draft", "later"),
    [
        ({"title": ""}, ("MINLENGTH", "/title"), ("MIN-LENGTH", "/title")),
        ({"id": 1}, ("FORMAT-URI", "/id"), ("TYPE", "/id")),
        ({"fallbackOutcome": 1}, ("LOCAL-ID", "/fallbackOutcome"), ("TYPE", "/fallbackOutcome")),
        ({"rules": [rule(), rule()]}, ("UNIQUE-ITEMS", "/rules/1"), ("UNIQUE-ITEMS", "/rules")),
        (
            {"applicability": fact("/a", "in", [])},
            ("IN-OPERAND", "/applicability/value"),
            ("COLLECTION-ARITY", "/applicability/value"),
        ),
        (
            {"escalation": {"triggers": "unknown", "target": QUEUE}},
            ("ESCALATION-TRIGGERS", "/escalation/triggers"),
            ("TYPE", "/escalation/triggers"),
        ),
        (
            {"escalation": {"triggers": ["unknown"]}},
            ("REQUIRED-MEMBER", "/escalation/target"),
            ("ONEOF", "/escalation"),
        ),
    ],
)
def test_each_version_has_its_corpus_s_codes_and_pointers(members, draft, later):
    assert (faults(pack(**members)), faults(current(**members))) == ([draft], [later])


@pytest.mark.parametrize(("document", "pointer"), [(pack(), "/label"), (current(), "/outcomes/0/label")])
def test_a_repeated_member_is_pointed_at_as_the_version_s_corpus_does(document, pointer):
    text = json.dumps(document).replace('"label": "Yes"', '"label": "Yes", "label": "Yes"')
    assert faults(text) == [("CARRIER-DUPLICATE-MEMBER", pointer)]


@pytest.mark.parametrize(
    ("members", "expected"),
    [
        ({"escalation": escalation({"target": QUEUE}) | {"target": QUEUE}}, [("ONEOF", "/escalation")]),
        (
            {"escalation": escalation({"target": QUEUE, "triggers": ["conflict", "no-match"]})},
            [("NOT", "/escalation/routes/0/triggers")],
        ),
        (
            {"applicability": REFERENCE | fact()},
            [("VALUE-SET-REFERENCE", "/applicability"), ("VALUE-SET-REFERENCE", "/applicability/operator")],
        ),
        (
            {"applicability": {"op": "all", "conditions": [REFERENCE]}},
            [("SEMANTIC-UNRESOLVED-VALUE-SET", "/applicability/conditions/0/valueSet")],
        ),
        ({"valueSets": [value_set(1), value_set(2)]}, [("SEMANTIC-DUPLICATE-ID", "/valueSets/1/id")]),
        ({"metadata": annotated({"k": "v"})}, [("EXTENSION-NAME", f"/metadata/extensions/{ANNOTATIONS}")]),
        (annotated({}), [("MIN-PROPERTIES", f"/extensions/{ANNOTATIONS}")]),
        (annotated({"k" * 65: "v" * 257}), [("MAX-LENGTH", f"/extensions/{ANNOTATIONS}/{'k' * 65}")]),
        (annotated({"k": ["v", "v "]}), [("NOT", f"/extensions/{ANNOTATIONS}/k/1")]),
    ],
)
def test_faults_in_the_newer_members(members, expected):
    assert faults(current(**members)) == expected


@given(st.lists(st.sampled_from(["\\ud83d", "\\uDE00", "\\\\", "ud83d", "\\u00e9", "\u00e9", '\\"']), max_size=5))
def test_facts_are_refused_exactly_when_a_surrogate_is_unpaired(parts):
    text = f'{{"{"".join(parts)}": 1}}'
    (name,) = facts = json.loads(text)
    expected = "malformed-input" if any("\ud800" <= each <= "\udfff" for each in name) else "unknown"
    assert answer(current(), text) == answer(current(), text.encode()) == answer(current(), facts) == expected
    assert answer(pack(), text) == "unknown"


def test_a_member_name_of_parsed_facts_may_be_any_kind_of_string():
    class Name(str):
        pass

    assert answer(current(), {Name("a"): 1}) == "yes"
    assert answer(current(), {Name("\ud800"): 1}) == "malformed-input"


def test_an_unpaired_surrogate_is_named_with_its_line():
    with pytest.raises(jps.EvaluationError, match=r"evidence: not JSON: \\udc00 is half .* \(line 2\)"):
        jps.evaluate(current(), {}, '{\n"\\udc00": "present"}')


def test_a_reference_costs_what_its_inline_twin_does_and_the_rest_nothing():
    def least_work(document):
        return next(n for n in range(1, 99) if answer(document, {"a": 2}, limits=jps.Limits(work=n)) == "yes")

    inline = current({"op": "all", "conditions": [fact("/a", "in", [2, [3, 4]])] * 3})
    sets = [value_set(2, [3, 4]), value_set(*range(99), name="unused")]
    referring = current({"op": "all", "conditions": [REFERENCE] * 3}, valueSets=sets, **annotated({"k": "v"}))
    assert least_work(referring) == least_work(inline)
    assert answer(referring, {"a": 2}, limits=jps.Limits(collection_size=3)) == "yes"


@given(st.text(min_size=1))
def test_a_route_s_name_is_written_canonically(name):
    document = current(escalation=escalation({"target": {"kind": "queue", "name": name}}))
    disposition = jps.evaluate(document, {})
    assert disposition.handoff.routes == (jps.Target("queue", name),)
    assert disposition.canonical() == rfc8785.dumps(disposition.as_json())


@pytest.mark.parametrize("destination", [{"target": QUEUE}, {"routes": [{"target": QUEUE}]}])
def test_a_pack_says_who_gets_a_handoff(destination):
    loaded = jps.load_pack(current(escalation={"triggers": ["unknown"], **destination}))
    assert loaded.escalation.triggers == (jps.Reason.UNKNOWN,)
    assert loaded.handoff_targets(loaded.evaluate({})) == (jps.Target("queue", "Review"),)
    assert loaded.handoff_targets(loaded.evaluate({"a": 1})) == ()
