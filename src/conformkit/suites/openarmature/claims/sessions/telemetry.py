"""Claims on where a session's id shows (sessions §11.1)."""

from conformkit.suites.openarmature.assertions.observers import node_events
from conformkit.suites.openarmature.assertions.telemetry import log_records
from conformkit.suites.openarmature.judge.query import it
from conformkit.suites.openarmature.judge.spans import attribute, spans

_SESSION_ID = attribute("openarmature.session_id")

CLAIMS = {
    "session_id_uniform_across_span_tree": spans.each(_SESSION_ID).agreed(),
    "all_logs_carry_session_id": log_records.each(_SESSION_ID).agreed(),
    "node_event_does_not_carry_session_id_field": node_events.all(it.lacks("session_id")),
}
