"""The kinds of span that claims speak of, and what a span shows."""

from conformkit.suites.openarmature.assertions.observers import events
from conformkit.suites.openarmature.judge.query import Query, it, together
from conformkit.suites.openarmature.judge.sources import given
from conformkit.suites.openarmature.judge.spans import has

is_instance = has("openarmature.fan_out.parent_node_name")
is_branch = has("openarmature.parallel_branches.parent_node_name")
is_fan_out = has("openarmature.fan_out.item_count")
is_parallel_node = has("openarmature.parallel_branches.branch_count")
is_error = it["status"].equals("ERROR")

reply = given("mock_llm").only()["body"]
"""What the mock answers to the case's one LLM call."""

llm_event = events.where(it["type"].matches("Llm(Completion|Failed)Event")).only().named("llm_event")


def shows(*keys: str) -> Query:
    """Whether the span at hand has each of these attributes."""
    return together(*map(has, keys)).all(it)


def hides(*keys: str) -> Query:
    """Whether the span at hand has none of these attributes."""
    return together(*map(has, keys)).none(it)
