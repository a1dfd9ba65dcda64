"""What passed through the checkpointer. Records have the fields of pipeline-utilities §10.2 and §10.11."""

from typing import Any, NotRequired, TypedDict

from conformkit.suites.openarmature.observation import Channel


class NodePosition(TypedDict):
    """`namespace` names the nodes around this one."""

    namespace: list[str]
    node_name: str
    step: int
    attempt_index: int
    fan_out_index: NotRequired[int | None]


class InstanceProgress(TypedDict):
    state: str
    result: NotRequired[Any]
    result_is_error: bool
    completed_inner_positions: NotRequired[list[NodePosition]]


class FanOutProgress(TypedDict):
    fan_out_node_name: str
    namespace: list[str]
    instance_count: int
    instances: list[InstanceProgress]
    enclosing_fan_out_lineage: NotRequired[list[dict[str, Any]]]


class CheckpointRecord(TypedDict):
    invocation_id: str
    correlation_id: str
    state: dict[str, Any]
    completed_positions: list[NodePosition]
    parent_states: list[dict[str, Any]]
    fan_out_progress: list[FanOutProgress]
    last_saved_at: float | str
    schema_version: str


class MigrationCall(TypedDict):
    from_version: str
    to_version: str


CHANNELS = [
    Channel("checkpoint_saves", list[CheckpointRecord], "Each record that the engine saved."),
    Channel("saved_record", CheckpointRecord | None, "What the checkpointer loads for the invocation afterwards."),
    Channel("state_migrations", list[MigrationCall], "Each call of a checkpoint's migration."),
]
