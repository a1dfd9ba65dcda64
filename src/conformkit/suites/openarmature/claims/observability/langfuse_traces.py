"""Claims on a Langfuse trace's own fields (observability §8.4.1)."""

import hashlib

from conformkit.suites.openarmature.assertions.langfuse import traces
from conformkit.suites.openarmature.claims.observability._langfuse import (
    includes,
    metadata,
    observations,
    trace,
)
from conformkit.suites.openarmature.judge.claims import Claim
from conformkit.suites.openarmature.judge.query import Query, it, together
from conformkit.suites.openarmature.judge.sources import first, given, last, scoped, step
from conformkit.suites.openarmature.judge.spans import attribute, invocation_spans


def _without_dashes(invocation_id: str) -> str:
    return invocation_id.replace("-", "").lower()


def _sha256_first_16_bytes(invocation_id: str) -> str:
    return hashlib.sha256(invocation_id.encode()).digest()[:16].hex()


def _trace_has(key: str) -> Query:
    return trace["metadata"][key].matches(".+")


_caller_id, _caller_user = given("caller_invocation_id"), given("caller_metadata")["userId"]
_attributed = _trace_has("implementation_name") & _trace_has("implementation_version")
_settings = given("langfuse_observer").otherwise(given("langfuse_observer_config")).otherwise({})
_state_is_hidden = _settings["disable_state_payload"].otherwise(True)
_resumed = last["langfuse_traces"].only()
_own_trace_id = step["invocation_id"].map(_without_dashes)
_dispatch = observations.where(metadata.contains("detached_child_trace_ids")).only()
_detached_from = traces.where(it["id"].differs_from(_own_trace_id)).each(metadata["detached_from_invocation_id"])

CLAIMS: dict[str, Claim] = {
    # The trace id
    "trace_id_equals_invocation_id_dashes_stripped": trace["id"].equals(_own_trace_id),
    "langfuse_trace_id_is_uuid_hex_dashes_stripped": trace["id"].equals(_caller_id.map(_without_dashes)),
    "langfuse_trace_id_is_sha256_first16_hex": trace["id"].equals(_caller_id.map(_sha256_first_16_bytes)),
    "raw_invocation_id_in_trace_metadata": trace["metadata"]["invocation_id"].equals(_caller_id),
    "caller_invocation_id_verbatim_on_attribute": invocation_spans.all(
        attribute("openarmature.invocation_id").equals(_caller_id)
    ),
    "each_invocation_distinct_trace_id": scoped.each(it["langfuse_traces"].only()["id"]).all_distinct(),
    # Detached traces
    "dispatch_detached_child_trace_id_count": _dispatch["metadata"]["detached_child_trace_ids"].count(),
    "all_instance_traces_carry_detached_from_invocation_id": together(
        _detached_from.agreed(), step["invocation_id"]
    ).agreed(),
    # Input and output
    "hooks_refire_on_resumed_trace": _resumed["output"].equals(last["state"])
    & _resumed["input"].equals(last["node_runs"][0]["state"])
    & _resumed["id"].differs_from(first["langfuse_traces"].only()["id"]),
    # Attribution
    "implementation_name_present_on_trace": _trace_has("implementation_name"),
    "implementation_version_present_on_trace": _trace_has("implementation_version"),
    "rows_emit_with_default_privacy_config": _attributed & _state_is_hidden,
    "rows_emit_with_state_payload_enabled": _attributed & ~_state_is_hidden,
    "always_emit_invariant_inherited_from_spec_5_1": _attributed,
    # Sessions and users
    "trace_session_id_equals_supplied_session_id": trace["sessionId"].equals(given("session_id")),
    "trace_session_id_unset": ~trace.is_set("sessionId"),
    "all_traces_share_session_id": traces.each("sessionId").agreed(),
    "traces_group_into_one_langfuse_session": traces.count().at_least(2)
    & traces.each("sessionId").all_same()
    & traces.all(it.is_set("sessionId")),
    "trace_user_id_equals_metadata_userid": trace["userId"].equals(_caller_user),
    "user_id_promotion_is_additive": trace["metadata"]["userId"].equals(_caller_user) & trace.is_set("userId"),
    "trace_user_id_unset": ~trace.is_set("userId"),
    "other_metadata_unaffected": trace.then(includes(given("caller_metadata"))),
}
