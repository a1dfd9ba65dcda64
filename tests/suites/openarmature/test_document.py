import contextlib
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from conformkit.suites.openarmature.document import MAX_BYTES, parse_document
from conformkit.suites.openarmature.problems import FixtureError


def data(text):
    return parse_document(text.encode()).data


def refusal(content):
    with pytest.raises(FixtureError) as raised:
        parse_document(content if isinstance(content, bytes) else content.encode())
    [problem] = raised.value.problems
    assert problem.category == "fixture_schema_invalid"
    return problem


def test_scalars_follow_yaml_1_2():
    assert data("[on, no, y, 1e-3, 2026-01-01]") == ["on", "no", "y", 0.001, "2026-01-01"]
    assert data("[010, 0o10, 0x10, 1_000, 1:30, ~, True, '1', !!str 2]") == [
        10,
        8,
        16,
        "1_000",
        "1:30",
        None,
        True,
        "1",
        "2",
    ]


def test_keys_are_text():
    assert data("{1: a, true: b}") == {"1": "a", "true": "b"}


def test_a_key_written_twice_names_both_lines():
    assert "lines 1 and 3" in refusal("expected: 1\nother: 2\nexpected: 3\n").message


@pytest.mark.parametrize("entries", ["<<: *base, b: 3", "b: 3, <<: *base"])
def test_a_merged_key_may_be_overridden(entries):
    assert data(f"base: &base {{a: 1, b: 2}}\nown: {{{entries}}}")["own"] == {"a": 1, "b": 3}


def test_each_value_has_its_line():
    document = parse_document(b"a:\n  - x\n  - b: 1\n    c: 2\n")
    assert document.locate(("a", 1, "c")).line == 4
    assert document.locate(("a", 1, "absent")).line == 3


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_windows_files_read_as_the_clean_one(encoding):
    text = "name: café\nnote: |\n  one\n  two\n"
    assert parse_document(text.replace("\n", "\r\n").encode(encoding)).data == data(text)


BOMB = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12)
)
DEEP_BY_ALIAS = "a0: &a0 []\n" + "".join(f"a{n}: &a{n} [*a{n - 1}]\n" for n in range(1, 200))
BAD = {
    "empty": ("# nothing\n", "empty"),
    "broken": ("a: [1,\nb: }", "not valid YAML"),
    "two documents": ("a: 1\n---\nb: 2", "one YAML document"),
    "code": ("a: !!python/object/apply:os.getcwd []", "plain data only"),
    "include": ("a: !include other.yaml", "plain data only"),
    "nan": ("a: .nan", "JSON cannot carry"),
    "endless digits": ("a: " + "9" * 5000, "JSON cannot carry"),
    "endless hex digits": ("a: 0x" + "f" * 5000, "JSON cannot carry"),
    "list as key": ("? [a]\n: 1", "must be written out as text"),
    "latin-1": ("a: café au lait".encode("latin-1"), "UTF-8"),
    "no anchor": ("a: *b", "no anchor"),
    "alias in itself": ("a: &a [*a]", "contains itself"),
    "alias bomb": (BOMB, "aliases expanded"),
    "brackets": ("[" * 200_000, "depth"),
    "deep": ("[" * 101 + "]" * 101, "depth"),
    "deep by alias": (DEEP_BY_ALIAS, "depth"),
}


@pytest.mark.parametrize(("content", "cause"), BAD.values(), ids=BAD)
def test_bad_input_is_refused_with_its_cause(content, cause):
    assert cause in refusal(content).message


def test_an_oversized_file_is_refused():
    assert "16 MB" in refusal(b"#" * (MAX_BYTES + 1)).message


SCALARS = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False)
TEXT = st.text(st.characters(max_codepoint=0xD7FF), max_size=8)


@given(st.dictionaries(TEXT, st.recursive(SCALARS | TEXT, lambda inner: st.lists(inner, max_size=3), max_leaves=8)))
def test_json_reads_as_itself(value):
    assert data(json.dumps(value)) == value


@given(st.text("a1&*<:,[]{}-?!|\n '\"#", max_size=30))
def test_any_text_gives_plain_data_or_a_problem(text):
    with contextlib.suppress(FixtureError):
        value = data(text)
        assert json.loads(json.dumps(value)) == value
