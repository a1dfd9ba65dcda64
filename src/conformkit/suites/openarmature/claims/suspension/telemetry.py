"""Claims on the spans of a suspended invocation (observability §4.2, §5.8)."""

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.judge.query import it
from conformkit.suites.openarmature.judge.sources import given_directives, step
from conformkit.suites.openarmature.judge.spans import attribute, invocation_spans, spans
from conformkit.suites.openarmature.judge.view import same


def _carries_descriptor(span: Json, descriptor: Json) -> bool:
    due = {"signal_id": descriptor["signal_id"]}
    due |= {f"metadata.{key}": value for key, value in descriptor.get("metadata", {}).items()}
    return all(same(span["attributes"].get(f"openarmature.suspension.{key}"), value) for key, value in due.items())


_is_suspended = attribute("openarmature.outcome").equals("suspended")
_node_span = spans.where(name=step["suspension"]["node_name"]).only()

CLAIMS = {
    "invocation_span_carries_outcome_suspended": invocation_spans.all(_is_suspended),
    "node_span_carries_suspension_attributes": (
        _node_span.map(_carries_descriptor, given_directives("suspend_with_descriptor").only())
    ),
    "otel_status_code_is_OK_per_4_2_mapping": spans.where(_is_suspended).all(it["status"].equals("OK")),
}
