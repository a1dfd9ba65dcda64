import json
from contextlib import suppress

import jsonschema_rs
import pytest
from hypothesis import given
from hypothesis import strategies as st

from conformkit.drivers.stdio import protocol
from tests.running import conformkit

JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=8,
)


def observation(text):
    return b'{"type":"observation","id":1,"observation":' + text + b"}\n"


@given(JSON)
def test_any_observation_is_one_line_and_reads_back(data):
    line = protocol.encode(protocol.Observed(1, data))
    assert len(line.splitlines()) == 1
    assert json.dumps(protocol.read_answer(line, 1).observation) == json.dumps(data)


@given(st.binary(max_size=6), st.integers(0, 50), st.integers(0, 6))
def test_a_damaged_line_is_an_answer_or_a_protocol_error(noise, start, length):
    line = observation(b'{"a":[1]}')
    with suppress(protocol.ProtocolError):
        assert protocol.read_answer(line[:start] + noise + line[start + length :], 1).id == 1


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (b"\n", "one line of JSON"),
        (b"\xff\xfe\xfd\n", "one line of JSON"),
        (b"[]\n", "observation or unsupported or error"),
        (b'{"type":"observation","id":1}', "missing required field `observation`"),
        (b'{"type":"observation","id":true,"observation":1}', "Expected `int`"),
        (b'{"type":"error","id":1,"message":"","category":"passed"}', "category"),
        (b'{"type":"error","id":1,"message":"","category":"\\ud800"}', "malformed"),
        (observation(b"NaN"), "NaN is not JSON"),
        (observation(b"1e999"), "too large"),
        (observation(b"9" * 5000), "digits"),
        (observation(b"[" * 201 + b"]" * 201), "nested"),
        (observation(b"[" * 200_000), "nested"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_answer_is_refused_with_its_cause(line, words):
    with pytest.raises(protocol.ProtocolError, match=words):
        protocol.read_answer(line, 1)


def test_windows_line_ends_and_unknown_members_are_accepted():
    line = b'\xef\xbb\xbf{"type":"observation","id":1,"observation":2,"took":3}\r\n'
    assert protocol.read_answer(line, 1) == protocol.Observed(1, 2)


def test_the_published_schema_describes_the_messages():
    schema = jsonschema_rs.validator_for(json.loads(conformkit("schema", "protocol").stdout))
    messages = [
        protocol.Hello(1, "0.1.0"),
        protocol.Ready(1, "mine", "1", {"openarmature": "0.109.0"}, ["graph-engine"]),
        protocol.Play(1, "openarmature", 20, {}),
        protocol.Observed(1, {}),
        protocol.Declined(1, "no"),
        protocol.Broke(1, "oops"),
    ]
    assert all(schema.is_valid(json.loads(protocol.encode(message))) for message in messages)
    assert not schema.is_valid({"type": "observation", "id": 1})
