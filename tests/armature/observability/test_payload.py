"""Payloads are canonical JSON, and never exceed their cap."""

import json
from dataclasses import dataclass
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from conformkit.armature.observability.payload import PayloadCap, canonical_json


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.text(st.characters(codec="utf-8"), min_size=1, max_size=6), st.integers(1, 200), st.integers(256, 300))
def test_a_cut_keeps_the_longest_whole_prefix_that_fits(unit, repeats, cap):
    text = unit * repeats
    size, shown = len(text.encode()), PayloadCap(cap).text(text)
    if size <= cap:
        assert shown == text
        return
    marker = f"…[truncated, {size} bytes total]"
    prefix = shown.removesuffix(marker)
    assert prefix != shown
    assert text.startswith(prefix)
    assert len(shown.encode()) <= cap < len((text[: len(prefix) + 1] + marker).encode())


def test_a_payload_of_exactly_the_cap_is_whole():
    assert PayloadCap(256).text("é" * 128) == "é" * 128


def test_a_cap_below_the_minimum_is_refused():
    with pytest.raises(ValueError, match="at least 256, not 255"):
        PayloadCap(255)


def test_a_lone_surrogate_does_not_reach_an_exporter():
    assert PayloadCap().text("a\ud800b") == "a?b"
    assert json.loads(PayloadCap().json({"k": "a\ud800b"}).encode())


def test_json_has_sorted_keys_no_spaces_and_no_escapes():
    assert canonical_json({"b": ["é", 1], "a": {"z": None, "y": True}}) == '{"a":{"y":true,"z":null},"b":["é",1]}'


def test_any_tool_result_can_be_serialized():
    @dataclass
    class Forecast:
        day: date
        chance: float

    class Opaque:
        def __repr__(self):
            return "<opaque>"

    cycle = []
    cycle.append(cycle)
    result = {1: Forecast(date(2026, 1, 2), float("nan")), "x": Opaque()}
    assert canonical_json(result) == '{"1":{"chance":"NaN","day":"2026-01-02"},"x":"<opaque>"}'
    assert canonical_json(cycle) == '"[[...]]"'


def test_structured_data_becomes_text_only_when_cut():
    cap = PayloadCap(256)
    assert cap.structured({"a": (1, 2)}) == {"a": [1, 2]}
    assert cap.structured({"a": "x" * 300}).endswith("…[truncated, 308 bytes total]")
