"""Reading exported spans as traces and trees (proposal 0127 §4.5)."""

from collections import defaultdict

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.judge.query import Query, it
from conformkit.suites.openarmature.judge.sources import channel

INVOCATION_SPAN = "openarmature.invocation"
LLM_SPAN = "openarmature.llm.complete"
EMBEDDING_SPAN = "openarmature.embedding.complete"
RERANK_SPAN = "openarmature.rerank.complete"
TOOL_SPAN = "openarmature.tool.call"
CALL_SPANS = (LLM_SPAN, EMBEDDING_SPAN, RERANK_SPAN, TOOL_SPAN)

# An SDK may take a span's start from the wall clock and its length from another, so two ends can be a little askew.
_CLOCK_SKEW_NS = 100_000_000


def outlasts(span: Json, other: Json) -> bool:
    """Whether the span ended after the other, by more than clocks can explain. Without end times, it did not."""
    return "end_time" in span and "end_time" in other and span["end_time"] > other["end_time"] + _CLOCK_SKEW_NS


def _by_id(spans: list[Json]) -> dict[tuple[str, str], Json]:
    indexed = {(span["trace_id"], span["span_id"]): span for span in spans}
    if len(indexed) != len(spans):
        raise ValueError("two spans have one id")
    return indexed


def _placed(spans: list[Json]) -> list[Json]:
    indexed = _by_id(spans)

    def place(span: Json) -> Json:  # Spans that are their own ancestors end in a RecursionError, and fail.
        parent = indexed.get((span["trace_id"], span["parent_span_id"]))
        return {**span, "parent": parent and place(parent)}

    return [place(span) for span in spans]


def forest(spans: list[Json]) -> list[Json]:
    """The roots, each with its `children`. A span whose parent was not exported is a root."""
    children: dict[tuple[str, str] | None, list[Json]] = defaultdict(list)
    for span, placed in zip(spans, _placed(spans), strict=True):
        grown = {**span, "children": children[span["trace_id"], span["span_id"]]}
        children[(span["trace_id"], span["parent_span_id"]) if placed["parent"] else None].append(grown)
    return children[None]


def _traces(spans: list[Json]) -> list[Json]:
    trees = defaultdict(list)
    for root in forest(spans):
        trees[root["trace_id"]].append(root)
    return [{"trace_id": trace_id, "span_tree": roots} for trace_id, roots in trees.items()]


def _linked_traces(spans: list[Json]) -> list[str]:
    links = ((span, link) for span in spans if span["name"] != INVOCATION_SPAN for link in span["links"])
    return sorted({link["trace_id"] for span, link in links if link["trace_id"] != span["trace_id"]})


def _outside(spans: list[Json], traces: list[str]) -> list[Json]:
    detached = set(traces)
    return [span for span in spans if span["trace_id"] not in detached]


def attribute(key: str, of: Query = it) -> Query:
    return of["attributes"][key]


def has(key: str) -> Query:
    """Whether the span or log record at hand has the attribute."""
    return it["attributes"].contains(key)


spans = channel("spans")
placed_spans = spans.map(_placed).named("placed_spans")
"""Each span with its `parent`, which has its own, up to a null."""

llm_spans = spans.where(name=LLM_SPAN).named("llm_spans")
invocation_spans = spans.where(name=INVOCATION_SPAN).named("invocation_spans")
traces = spans.map(_traces).named("traces")

is_detached = spans.map(_linked_traces).contains(it["trace_id"]).named("is_detached")
"""Whether a dispatching span links to the trace at hand. A stray trace is not detached, so it cannot hide."""

span_tree = spans.map(_outside, spans.map(_linked_traces)).map(forest).named("span_tree")
exception_recorded = it["events"].each("name").contains("exception").named("exception_recorded")
