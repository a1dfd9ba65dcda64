"""Checkpoints: an invocation's progress, saved after each node so that it can resume (pipeline-utilities §10)."""

from typing import TYPE_CHECKING

from conformkit.armature._lazy import lazy_exports
from conformkit.armature._positions import NodePosition
from conformkit.armature.checkpoint.errors import (
    CheckpointError,
    CheckpointNotFound,
    CheckpointRecordInvalid,
    CheckpointSaveFailed,
    CheckpointStateMigrationChainAmbiguous,
    CheckpointStateMigrationFailed,
    CheckpointStateMigrationMissing,
)
from conformkit.armature.checkpoint.memory import InMemoryCheckpointer
from conformkit.armature.checkpoint.records import (
    Checkpointer,
    CheckpointFilter,
    CheckpointRecord,
    CheckpointSummary,
    EnclosingFanOutInstance,
    FanOutInstanceProgress,
    FanOutProgress,
)

if TYPE_CHECKING:
    from conformkit.armature.checkpoint.postgres import PostgresCheckpointer
    from conformkit.armature.checkpoint.sqlite import SQLiteCheckpointer
else:
    __getattr__ = lazy_exports(__name__, PostgresCheckpointer="postgres", SQLiteCheckpointer="sqlite")

__all__ = [
    "CheckpointError",
    "CheckpointFilter",
    "CheckpointNotFound",
    "CheckpointRecord",
    "CheckpointRecordInvalid",
    "CheckpointSaveFailed",
    "CheckpointStateMigrationChainAmbiguous",
    "CheckpointStateMigrationFailed",
    "CheckpointStateMigrationMissing",
    "CheckpointSummary",
    "Checkpointer",
    "EnclosingFanOutInstance",
    "FanOutInstanceProgress",
    "FanOutProgress",
    "InMemoryCheckpointer",
    "NodePosition",
    "PostgresCheckpointer",
    "SQLiteCheckpointer",
]
