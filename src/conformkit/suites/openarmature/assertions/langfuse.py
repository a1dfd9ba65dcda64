"""Assertions on Langfuse traces, and on the tracer providers that observations reach (§5.5)."""

import json
import re
from typing import Literal

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.judge.assertion import Assertion
from conformkit.suites.openarmature.judge.lists import Each, Ordered, Unordered
from conformkit.suites.openarmature.judge.match import Matcher
from conformkit.suites.openarmature.judge.query import Query, it
from conformkit.suites.openarmature.judge.records import BOOLEAN, TEXT, Read, Record, Recursive, Written, plain
from conformkit.suites.openarmature.judge.relations import LACKS
from conformkit.suites.openarmature.judge.sources import channel, first, step
from conformkit.suites.openarmature.judge.spans import spans
from conformkit.suites.openarmature.judge.values import EXACT, VALUE
from conformkit.suites.openarmature.scenario import EXPECTED

traces = channel("langfuse_traces")

_TRUNCATED = re.compile(r"(.*)…\[truncated, (\d+) bytes total\]", re.DOTALL)


def _level(observation: Json) -> Json:
    """Langfuse reads an unset level as `DEFAULT`."""
    return observation.get("level") or "DEFAULT"


def _parsed(payload: Json) -> Json:
    return json.loads(payload) if isinstance(payload, str) else payload


def _is_truncated(payload: Json) -> bool:
    """Text that ends in the marker of observability §5.5.5, and is shorter than the size which the marker gives."""
    marked = _TRUNCATED.fullmatch(payload) if isinstance(payload, str) else None
    return marked is not None and len(payload.encode(errors="replace")) < int(marked[2])


def _carries_observation(span: Json) -> bool:
    return any(key.startswith("langfuse.observation.") for key in span["attributes"])


def _observations_among(exported: Query) -> Query:
    return exported.where(it.map(_carries_observation)).count()


level = it.map(_level)

_METADATA: dict[str, Matcher] = {"metadata": VALUE, "metadata_absent": Read(it["metadata"], Each(Written(str, LACKS)))}

OBSERVATION: Matcher = Record(
    {
        "type": Written(Literal["span", "generation", "event", "embedding", "retriever", "tool"]),
        "name": TEXT,
        "level": Read(level, Written(Literal["DEBUG", "DEFAULT", "WARNING", "ERROR"])),
        **plain("statusMessage", "input", "output", "model", "modelParameters", "prompt_entity_link"),
        # Fixtures show that a counter is omitted by leaving it out.
        "usage": EXACT,
        "usageDetails": Read(it["usage"], EXACT),
        "input_parses_as_messages": Read(it["input"].map(_parsed), Ordered()),
        "input_is_raw_string_with_marker": Read(it["input"].map(_is_truncated), BOOLEAN),
        "prompt_entity_link_absent": Read(~it.is_set("prompt_entity_link"), BOOLEAN),
        **_METADATA,
        "children": Unordered(Recursive(lambda: OBSERVATION)),
    }
)

TRACE = Record(
    {
        **plain("id", "name", "sessionId", "userId"),
        "input": EXACT,
        "output": EXACT,
        **_METADATA,
        "observations": Unordered(OBSERVATION),
    }
)

_on_global = _observations_among(channel("global_spans"))

DIRECTIVES = {
    "observability": [
        Assertion(
            "langfuse_trace",
            EXPECTED,
            traces.only(),
            TRACE,
            section="5.8",
            help="The one Langfuse trace that was written.",
        ),
        Assertion(
            "langfuse_traces",
            EXPECTED,
            traces,
            Unordered(TRACE),
            section="5.8",
            help="Every Langfuse trace, in any order.",
        ),
        Assertion(
            "no_langfuse_observations_emitted",
            EXPECTED,
            traces.count().equals(0),
            BOOLEAN,
            help="The Langfuse client received nothing.",
        ),
        Assertion(
            "first_trace_unchanged",
            EXPECTED,
            step["langfuse_traces"].each("id").lacks(first["langfuse_traces"].only()["id"]),
            BOOLEAN,
            help="This step left the first invocation's Langfuse trace as it was.",
        ),
        Assertion(
            "langfuse_observations_on_global",
            EXPECTED,
            _on_global.at_least(1),
            BOOLEAN,
            section="5.5",
            help="A Langfuse observation reached the exporter of the global tracer provider.",
        ),
        Assertion(
            "no_langfuse_observations_on_global",
            EXPECTED,
            _on_global.equals(0),
            BOOLEAN,
            section="5.5",
            help="No Langfuse observation reached the exporter of the global tracer provider.",
        ),
        Assertion(
            "no_langfuse_observations_on_private",
            EXPECTED,
            _observations_among(spans).equals(0),
            BOOLEAN,
            section="5.5",
            help="No Langfuse observation reached the exporter of the implementation's own OTel observer.",
        ),
    ]
}
