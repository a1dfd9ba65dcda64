"""The records that the contracts put into a store."""

from dataclasses import replace
from datetime import date
from typing import Any

from pydantic import BaseModel

from conformkit.armature._stored import restore_state
from conformkit.armature.checkpoint import (
    CheckpointRecord,
    EnclosingFanOutInstance,
    FanOutInstanceProgress,
    FanOutProgress,
    NodePosition,
)
from conformkit.armature.graph import State
from conformkit.armature.suspension import SignalDescriptor, SuspensionRecord

_MARK = {"label": "a1", "version": 3, "takes_turns": True, "base": {"text": "before"}, "schema_version": "2"}


class Attachment(BaseModel):
    content: bytes
    score: float | None = None


class Sample(State):
    text: str = "Grüße \x00 \N{ROCKET}"
    day: date = date(2026, 1, 2)
    attachments: list[Attachment] = []
    anything: Any = None


AWKWARD = Sample(
    text="half an emoji: \ud83d",
    attachments=[Attachment(content=b"\xff\x00", score=float("-inf"))],
    anything={(1, 2): date(2026, 3, 4)},
)
"""A state that plain JSON cannot hold."""


def checkpoint(invocation_id: str = "job", **changes: Any) -> CheckpointRecord:
    """A record that uses every field."""
    inner = NodePosition(("each",), "work", 2, 1, 0)
    instances = (
        FanOutInstanceProgress("completed", [1, "two"], extra_outputs={"notes": ["n"]}),
        FanOutInstanceProgress("completed", {"category": "node_exception"}, result_is_error=True),
        FanOutInstanceProgress("in_flight", completed_inner_positions=(inner,)),
        FanOutInstanceProgress("not_started"),
    )
    record = CheckpointRecord(
        invocation_id=invocation_id,
        correlation_id="batch",
        state=Sample(),
        completed_positions=(NodePosition((), "first", 0), inner),
        parent_states=(Sample(text="outer"),),
        last_saved_at=1_700_000_000.123456,
        schema_version="2",
        fan_out_progress=(FanOutProgress("each", (), 4, instances, (EnclosingFanOutInstance((), "outer", 1),)),),
        next_node=("each",),
        session_id="visit",
        session_mark=_MARK,
        metadata={"tenant": "acme", "tags": ["a", "b"]},
        answered="pause-0",
    )
    return replace(record, **changes)


def pause(invocation_id: str = "job", **changes: Any) -> SuspensionRecord:
    """A record that uses every field."""
    record = SuspensionRecord(
        invocation_id=invocation_id,
        suspension_id=f"pause of {invocation_id}",
        correlation_id="batch",
        session_id="visit",
        descriptor=SignalDescriptor("approval", {"amount": 900}),
        namespace=("review", "ask"),
        mark_node_completed=True,
        attempt_index=1,
        next_step=3,
        state=Sample(),
        subgraph_states=(Sample(text="inner"),),
        completed_positions=(NodePosition(("review",), "ask", 2),),
        metadata={"tenant": "acme"},
        schema_version="2",
        suspended_at=1_700_000_000.5,
        accepts=("text",),
        session_mark=_MARK,
    )
    return replace(record, **changes)


def as_engine_reads(record: CheckpointRecord | SuspensionRecord | None) -> Any:
    """A loaded record with its states as models, since a store may give them back as JSON data."""
    if record is None:
        return None
    state = restore_state(Sample, record.state)
    if isinstance(record, CheckpointRecord):
        parents = tuple(restore_state(Sample, each) for each in record.parent_states)
        return replace(record, state=state, parent_states=parents)
    within = tuple(restore_state(Sample, each) for each in record.subgraph_states)
    return replace(record, state=state, subgraph_states=within)
