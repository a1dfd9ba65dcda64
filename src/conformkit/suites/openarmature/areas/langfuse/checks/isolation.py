"""Assertions on the tracer providers that Langfuse observations reach, and on what they take there (§5.5, §6.4)."""

import json

from conformkit.suites.openarmature.areas.graphs.checks import error
from conformkit.suites.openarmature.areas.observers.channels import Event
from conformkit.suites.openarmature.areas.observers.checks.assertions import events
from conformkit.suites.openarmature.areas.telemetry.channels import Span
from conformkit.suites.openarmature.judge.assertion import Assertion
from conformkit.suites.openarmature.judge.query import it
from conformkit.suites.openarmature.judge.raised import own_category
from conformkit.suites.openarmature.judge.records import BOOLEAN, TEXT, Read, Record
from conformkit.suites.openarmature.judge.rulebook import Checks
from conformkit.suites.openarmature.judge.sources import channel
from conformkit.suites.openarmature.judge.spans import spans
from conformkit.suites.openarmature.scenario import CASE, EXPECTED

_OBSERVATION = "langfuse.observation."
_PAYLOADS = tuple(
    _OBSERVATION + field for field in ("input", "output", "metadata.error_message", "metadata.request_extras")
)

# A trace's input and output say nothing private while they have only the keys of their stubs (observability §8.4.1).
_STUBS = {"langfuse.trace.input": {"entry_node", "correlation_id"}, "langfuse.trace.output": {"final_node", "status"}}


def _is_observation(span: Span) -> bool:
    return any(key.startswith(_OBSERVATION) for key in span["attributes"])


def _is_stub(text: str, keys: set[str]) -> bool:
    try:
        shown = json.loads(text)
    except ValueError:
        return False
    return isinstance(shown, dict) and shown.keys() <= keys


def _bears_payload(span: Span, events: list[Event]) -> bool:
    """Whether it holds a call's input or output, some of the state, or a failed call's message, even as its status."""
    attributes = span["attributes"]
    status = attributes.get(f"{_OBSERVATION}status_message", "")
    return (
        any(key in attributes for key in _PAYLOADS)
        or any(key in attributes and not _is_stub(attributes[key], keys) for key, keys in _STUBS.items())
        or any(event["error_message"] in status for event in events if event.get("error_message"))
    )


_on_global = channel("global_spans").where(it.map(_is_observation)).count()
_payloads_on_global = channel("global_spans").each(it.map(_bears_payload, events)).where(it).count()


ASSERTIONS = {
    "observability": [
        Assertion(
            "langfuse_observations_on_global",
            EXPECTED,
            _on_global.at_least(1),
            BOOLEAN,
            section="5.5",
            composes="langfuse_observer",
            help="A Langfuse observation reached the exporter of the global tracer provider.",
        ),
        Assertion(
            "no_langfuse_observations_on_global",
            EXPECTED,
            _on_global.equals(0),
            BOOLEAN,
            section="5.5",
            composes="langfuse_observer",
            help="No Langfuse observation reached the exporter of the global tracer provider.",
        ),
        Assertion(
            "no_langfuse_observations_on_private",
            EXPECTED,
            spans.where(it.map(_is_observation)).count().equals(0),
            BOOLEAN,
            section="5.5",
            composes="langfuse_observer",
            help="No Langfuse observation reached the exporter of the implementation's own OTel observer.",
        ),
        Assertion(
            "payload_bearing_langfuse_observations_on_global",
            EXPECTED,
            _payloads_on_global.at_least(1),
            BOOLEAN,
            since="0.110.0",
            section="5.5",
            composes="langfuse_observer",
            help="An observation took a payload, state or an error's message to the global tracer provider.",
        ),
        Assertion(
            "no_payload_bearing_langfuse_observations_on_global",
            EXPECTED,
            _payloads_on_global.equals(0),
            BOOLEAN,
            since="0.110.0",
            section="5.5",
            composes="langfuse_observer",
            help="No observation took a payload, state or an error's message to the global tracer provider.",
        ),
        Assertion(
            "expected_construction_error",
            CASE,
            error,
            Record({"category": Read(own_category, TEXT)}, required=("category",)),
            reads_error=True,
            since="0.110.0",
            section="5.8",
            help="Building the case's observers, or first using them, raises an error of this category.",
        ),
    ],
}


CHECKS = Checks(assertions=ASSERTIONS)
