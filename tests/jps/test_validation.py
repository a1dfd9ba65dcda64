import copy
import json
from random import Random

import jsonschema_rs
import pytest
from hypothesis import given
from hypothesis import strategies as st

from conformkit import jps
from tests.packs import EXTENSION, REQUIRES_EXTENSION, answer, pack, rule


def faults(document):
    return [(each.code.removeprefix("JPS-"), each.pointer) for each in jps.validate(document).diagnostics]


def test_each_document_case_gets_the_code_and_pointer_that_the_corpus_records(shared):
    corpus = shared / "suites/judgment-pack/conformance"
    cases = json.loads((corpus / "manifest.json").read_bytes())["cases"]
    assert len(cases) == 54
    for case in cases:
        text = (corpus / case["path"]).read_bytes()
        found = jps.validate(text, supported_extensions=case.get("supportedExtensions", ()))
        first = next(({"code": each.code, "path": each.pointer} for each in found.diagnostics), None)
        assert (found.result, found.layer, first) == (case["expectedResult"], case["layer"], case["expectedDiagnostic"])


def places(value):
    for key in list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


ODD_VALUES = (
    None,
    True,
    1,
    1.5,
    "",
    "a",
    "A",
    "a\n",
    "1.0",
    "1e1",
    "/~",
    "/a",
    "a.b",
    "2026-02-30",
    [],
    {},
    ["a", "a"],
    " a",
    "a\u200b",
    "a" * 257,
    list("abcdefghijklmnopq"),
    dict.fromkeys("abcdefghijklmnopq", "a"),
    {"k" * 65: "a"},
)


def mutate(document, random, members):
    """Replace, drop, repeat or add one value, drawing on what other packs hold."""
    owner, key = random.choice(list(places(document)))
    name, member = copy.deepcopy(random.choice(members))
    match random.randrange(5):
        case 0:
            owner[key] = copy.deepcopy(random.choice(ODD_VALUES))
        case 1:
            owner[key] = copy.deepcopy(random.choice([each for n, each in members if n == key] or [member]))
        case 2:
            del owner[key]
        case _ if isinstance(owner, list):
            owner.append(copy.deepcopy(owner[key]))
        case _:
            owner[name] = member


@pytest.mark.parametrize(
    ("suite", "patterns"),
    [
        ("judgment-pack", ["examples/*.json", "conformance/valid/*.json"]),
        ("judgment-pack-0.6.0", ["**/packs/*annotat*.json", "**/packs/routes*.json", "**/packs/value-set-under*.json"]),
    ],
)
def test_structure_agrees_with_the_published_schema_on_mutated_packs(shared, suite, patterns):
    corpus = shared / "suites" / suite
    published = json.loads((corpus / "schema/judgment-pack-core.schema.json").read_bytes())
    schema = jsonschema_rs.Draft202012Validator(published, validate_formats=True)
    files = sorted(file for pattern in patterns for file in corpus.glob(pattern))
    seeds = [json.loads(file.read_bytes()) for file in files]
    members = [(key, owner[key]) for seed in seeds for owner, key in places(seed) if isinstance(key, str)]
    members += [("profile", "base"), ("routes", [{"target": {"kind": "queue", "name": "q"}, "triggers": ["no-match"]}])]
    random, sound = Random(0), 0
    for _ in range(4000):
        document = json.loads(json.dumps(random.choice(seeds)))
        mutate(document, random, members)
        is_sound = jps.validate(document).layer == "semantic"
        assert is_sound == schema.is_valid(document), json.dumps(document)
        sound += is_sound
    assert 500 < sound < 3500


@pytest.mark.parametrize(
    ("stamp", "valid"),
    [
        ("asdf", False),
        ("2024-02-29t12:00:00.5z", True),
        ("1900-02-29T00:00:00Z", False),
        ("2026-01-00T00:00:00Z", False),
        ("1998-12-31T15:59:60-08:00", True),
        ("1998-12-31T23:58:60Z", False),
        ("2026-01-01T00:00:00", False),
        ("2026-01-01 00:00:00Z", False),
        ("2026-01-01T00:00:00+24:00", False),
        ("2026-01-0\u0661T00:00:00Z", False),
    ],
)
def test_timestamps_follow_rfc_3339(stamp, valid):
    fault = ("STRUCTURE-FORMAT-DATE-TIME", "/metadata/createdAt")
    assert faults(pack(metadata={"createdAt": stamp})) == ([] if valid else [fault])


@given(st.lists(st.sampled_from([*"a1:/?#@%[]. \n\u00e9", "//", "%41", "[::1]", "[1::2::3]", "[v1.a]"]), max_size=7))
def test_uris_follow_rfc_3986(parts):
    uri = "a:" + "".join(parts)
    assert jps.validate(pack(id=uri)).valid == jsonschema_rs.is_valid({"format": "uri"}, uri, validate_formats=True)


def test_equal_items_are_a_structural_fault_and_equal_ids_a_semantic_one():
    def with_values(first, second):
        return pack(rules=[rule() | {"extensions": {EXTENSION: value}} for value in (first, second)])

    assert faults(with_values(1, 1.0)) == [("STRUCTURE-UNIQUE-ITEMS", "/rules/1")]
    assert faults(with_values(1, True)) == [("SEMANTIC-DUPLICATE-ID", "/rules/1/id")]


def test_an_extension_value_counts_only_in_a_core_object():
    required = {"metadata": REQUIRES_EXTENSION["metadata"]}
    hidden = pack(extensions={"com.example.other": {"extensions": {EXTENSION: 1}}}, **required)
    assert faults(hidden) == [("SEMANTIC-MISSING-REQUIRED-EXTENSION", "/metadata/requiredExtensions/0")]
    assert jps.validate(pack(rules=[rule() | {"extensions": {EXTENSION: 1}}], **required)).result == "unsupported"


def test_each_fault_has_its_line_and_a_missing_member_has_its_owners():
    document = pack(title="", decision={"intent": '"{[,'}, fallback="no")
    lines = json.dumps(document, indent=1).replace("\n", "\r\n").split("\n")
    found = jps.validate("\n".join(lines)).diagnostics
    assert [lines[each.line - 1].split('"')[1] for each in found] == ["title", "decision", "fallback"]
    assert found[1].pointer == "/decision/question"


def test_a_repeated_member_names_its_object_and_both_lines():
    (found,) = jps.validate('[{"a": 1}, {"a": {"a": 1},\n"b": [],\n"\\u0061": 2}]').diagnostics
    assert (found.line, found.message) == (3, '"a" is written twice in "/1", first on line 1')


def test_at_most_a_hundred_faults_are_reported():
    assert len(faults(pack(rules=[rule(f"r{n}", outcome="ghost") for n in range(500)]))) == 100
    assert len(faults(pack(rules=[{}] * 500))) == 100


def test_a_byte_order_mark_is_ignored_and_utf_16_is_named():
    text = json.dumps(pack())
    assert answer(text.encode("utf-8-sig"), '{"a": 1}'.encode("utf-8-sig")) == "yes"
    assert "save the file as UTF-8" in jps.validate(text.encode("utf-16")).diagnostics[0].message


def test_an_invalid_validation_is_false():
    assert jps.validate(pack())
    assert not jps.validate("{}")


@given(st.lists(st.sampled_from([*'{}[],:"\\ \n', '"a"', '"a":', "1", "1e", "null", "\\ud800", "\x00"]), max_size=14))
def test_no_text_raises_anything_but_an_evaluation_error(parts):
    text = "".join(parts)
    assert answer(text, "{}") == "pack-not-conformant"
    assert answer(pack(), text, text) in ("malformed-input", "unknown")
