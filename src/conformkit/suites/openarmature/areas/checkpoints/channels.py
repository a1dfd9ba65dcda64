"""What passed through the checkpointer. Records have the fields of pipeline-utilities §10.2 and §10.11."""

from typing import Any, TypedDict

from conformkit.suites.openarmature.observation import Channel
from conformkit.suites.openarmature.plan.surroundings import FanOutProgress, NodePosition


class CheckpointRecord(TypedDict):
    """A checkpoint record (pipeline-utilities §10.2)."""

    invocation_id: str
    correlation_id: str
    state: dict[str, Any]
    completed_positions: list[NodePosition]
    parent_states: list[dict[str, Any]]
    fan_out_progress: list[FanOutProgress]
    last_saved_at: float | str
    schema_version: str


class MigrationCall(TypedDict):
    """A call of the migration between these versions."""

    from_version: str
    to_version: str


CHANNELS = [
    Channel("checkpoint_saves", list[CheckpointRecord], "Each record that the engine saved."),
    Channel("saved_record", CheckpointRecord | None, "What the checkpointer loads for the invocation afterwards."),
    Channel("state_migrations", list[MigrationCall], "Each call of a checkpoint's migration."),
]
