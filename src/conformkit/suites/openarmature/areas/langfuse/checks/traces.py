"""Assertions and claims on Langfuse traces (§5.8; observability §8.4.1)."""

import hashlib
import json
import re
from collections.abc import Iterator
from operator import or_
from typing import Literal

from conformkit.runner.driver import Json
from conformkit.runner.versions import Dated
from conformkit.suites.openarmature.areas.langfuse.channels import CHANNELS, LangfuseObservation, LangfuseTrace
from conformkit.suites.openarmature.areas.telemetry.checks.payloads import TRUNCATIONS
from conformkit.suites.openarmature.areas.telemetry.checks.spans import ABSENT_KEYS
from conformkit.suites.openarmature.judge.assertion import Assertion
from conformkit.suites.openarmature.judge.lists import Ordered, Unordered
from conformkit.suites.openarmature.judge.match import Matcher
from conformkit.suites.openarmature.judge.query import Query, it, together
from conformkit.suites.openarmature.judge.records import BOOLEAN, TEXT, Read, Record, Recursive, Written, plain
from conformkit.suites.openarmature.judge.rulebook import Checks, Claims
from conformkit.suites.openarmature.judge.sources import channel, first, given, last, scoped, step
from conformkit.suites.openarmature.judge.spans import attribute, invocation_spans
from conformkit.suites.openarmature.judge.values import DOCUMENT, EXACT
from conformkit.suites.openarmature.scenario import EXPECTED

traces = channel("langfuse_traces")

_TRUNCATED = re.compile(r"(.*)…\[truncated, (\d+) bytes total\]", re.DOTALL)


def _level(observation: LangfuseObservation) -> str:
    """Langfuse reads an unset level as `DEFAULT`."""
    return observation.get("level") or "DEFAULT"


def _parsed(payload: Json) -> Json:
    return json.loads(payload) if isinstance(payload, str) else payload


def _is_truncated(payload: Json) -> bool:
    """Text that ends in the marker of observability §5.5.5, and is shorter than the size which the marker gives."""
    marked = _TRUNCATED.fullmatch(payload) if isinstance(payload, str) else None
    return marked is not None and len(payload.encode(errors="replace")) < int(marked[2])


level = it.map(_level)

_METADATA: dict[str, Matcher] = {"metadata": DOCUMENT, "metadata_absent": Read(it["metadata"], ABSENT_KEYS)}

_DATES = {
    "metadata_truncation": Dated(since="0.116.0"),
    "prompt_entity_link_absent": Dated(until="0.120.0", replacement="`absent_keys: [prompt_entity_link]`"),
}


def _trace_entry(usage: Matcher) -> Record:
    """What may be written of a trace and its observations, whose usage is compared by the given matcher."""
    observation: Matcher = Record(
        {
            "type": Written(Literal["span", "generation", "event", "embedding", "retriever", "tool"]),
            "name": TEXT,
            "level": Read(level, Written(Literal["DEBUG", "DEFAULT", "WARNING", "ERROR"])),
            **plain("statusMessage", "model", "prompt_entity_link"),
            **dict.fromkeys(("input", "output", "modelParameters"), DOCUMENT),
            "usage": usage,
            "usageDetails": Read(it["usage"], usage),
            "input_parses_as_messages": Read(it["input"].map(_parsed), Ordered(DOCUMENT)),
            "input_is_raw_string_with_marker": Read(it["input"].map(_is_truncated), BOOLEAN),
            "prompt_entity_link_absent": Read(~it.is_set("prompt_entity_link"), BOOLEAN),
            **_METADATA,
            "metadata_truncation": Read(it["metadata"], TRUNCATIONS),
            "children": Unordered(Recursive(lambda: observation)),
        },
        dates=_DATES,
    )
    return Record(
        {
            **plain("id", "name", "sessionId", "userId"),
            "input": EXACT,
            "output": EXACT,
            **_METADATA,
            "observations": Unordered(observation),
        }
    )


def _on_traces(entry: Record, *, since: str | None = None, until: str | None = None) -> list[Assertion]:
    return [
        Assertion(
            "langfuse_trace",
            EXPECTED,
            traces.only(),
            entry,
            since=since,
            until=until,
            section="5.8",
            composes="langfuse_observer",
            help="The one Langfuse trace that was written.",
        ),
        Assertion(
            "langfuse_traces",
            EXPECTED,
            traces,
            Unordered(entry),
            since=since,
            until=until,
            section="5.8",
            composes="langfuse_observer",
            help="Every Langfuse trace, in any order.",
        ),
    ]


class Placed(LangfuseObservation):
    """An observation with those that enclose it, outermost first."""

    above: list[LangfuseObservation]


def _descend(observations: list[LangfuseObservation], above: list[LangfuseObservation]) -> Iterator[Placed]:
    for observation in observations:
        yield {**observation, "above": above}
        yield from _descend(observation["children"], [*above, observation])


def observations_of(trace: LangfuseTrace) -> list[Placed]:
    """A trace's observations at any depth."""
    return list(_descend(trace["observations"], []))


def _subtree(observation: LangfuseObservation) -> list[Placed]:
    return list(_descend([observation], []))


subtree = it.map(_subtree)
"""An observation and those beneath it."""

metadata = it["metadata"]
parent = it["above"][-1]

trace = traces.only().named("trace")
observations = traces.each(it.map(observations_of)).flatten().named("observations")
calls = observations.where(it["type"].differs_from("span")).named("calls")
generations = observations.where(type="generation").named("generations")

is_fan_out = metadata.contains("fan_out_item_count")
is_instance = metadata.contains("fan_out_parent_node_name")
is_parallel = metadata.contains("parallel_branches_branch_count")
is_branch = metadata.contains("parallel_branches_parent_node_name")

instances = observations.where(is_instance).named("instances")
branches = observations.where(is_branch).named("branches")


def includes(entries: Query) -> Query:
    """Whether the trace's or the observation's metadata has these entries, and there are some."""
    return metadata.map(_part_with, entries).equals(entries) & entries.count().at_least(1)


def _part_with(mapping: dict[str, Json], keys: dict[str, Json]) -> dict[str, Json]:
    return {key: mapping[key] for key in keys if key in mapping}


def _without_dashes(invocation_id: str) -> str:
    return invocation_id.replace("-", "").lower()


def _sha256_first_16_bytes(invocation_id: str) -> str:
    return hashlib.sha256(invocation_id.encode()).digest()[:16].hex()


def trace_id_of(invocation_id: str) -> str:
    """As observability §8.4.1 derives it."""
    is_uuid = re.fullmatch(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", invocation_id, re.IGNORECASE)
    return _without_dashes(invocation_id) if is_uuid else _sha256_first_16_bytes(invocation_id)


def _trace_has(key: str) -> Query:
    return trace["metadata"][key].matches(".+")


_caller_id, _caller_user = given("caller_invocation_id"), given("caller_metadata")["userId"]
_attributed = _trace_has("implementation_name") & _trace_has("implementation_version")
_settings = given("langfuse_observer").otherwise({}).map(or_, given("langfuse_observer_config").otherwise({}))
_state_is_hidden = _settings["disable_state_payload"].otherwise(True)
_resumed = last["langfuse_traces"].only()
_own_trace_id = step["invocation_id"].map(_without_dashes)
_dispatch = observations.where(metadata.contains("detached_child_trace_ids")).only()
_detached_from = traces.where(it["id"].differs_from(_own_trace_id)).each(metadata["detached_from_invocation_id"])


ASSERTIONS = {
    "observability": [
        # Before proposal 0127, fixtures showed that a counter is omitted by leaving it out.
        *_on_traces(_trace_entry(usage=EXACT), until="0.120.0"),
        *_on_traces(_trace_entry(usage=DOCUMENT), since="0.120.0"),
        Assertion(
            "no_langfuse_observations_emitted",
            EXPECTED,
            traces.count().equals(0),
            BOOLEAN,
            composes="langfuse_observer",
            help="The Langfuse client received nothing.",
        ),
        Assertion(
            "first_trace_unchanged",
            EXPECTED,
            step["langfuse_traces"].each("id").lacks(first["langfuse_traces"].only()["id"]),
            BOOLEAN,
            composes="langfuse_observer",
            help="This step left the first invocation's Langfuse trace as it was.",
        ),
    ],
}


CLAIMS: Claims = {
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


CHECKS = Checks(channels=CHANNELS, assertions=ASSERTIONS, claims={"observability": CLAIMS})
