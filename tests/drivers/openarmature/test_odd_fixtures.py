"""Fixtures that have the right shape and make no sense. Each is the fixture's error, and never the driver's."""

import pytest

from tests.suites.openarmature.fixtures import PASSING, result_of

CALL = """\
# - `middleware`: wraps nodes.
mock_provider: {responses: []}
call: {operation: ready}
expected: {success: true}
"""


def with_field(field):
    return "graph-engine", PASSING.replace("  fields:\n", f"  fields:\n    {field}\n")


ODD = {
    "a field named like a method": (*with_field("model_dump_all: {type: int, default: 0}"), "is reserved"),
    "a field named like the settings": (*with_field("model_config: {type: dict, default: {}}"), "is reserved"),
    "a factory without arguments": (*with_field("m: {type: list, reducer: {dedupe_append: null}}"), "its arguments"),
    "middleware without a graph": ("llm-provider", CALL + "middleware: {per_graph: []}\n", "`retry_middleware`"),
}


@pytest.mark.parametrize(("capability", "content", "words"), ODD.values(), ids=ODD)
def test_an_odd_fixture_is_refused_with_its_cause(tmp_path, capability, content, words):
    error = result_of(tmp_path, content, capability=capability).error
    assert error.category == "fixture_schema_invalid"
    assert words in error.message
