"""The checkpointers, and the parts of a record."""

from contextlib import nullcontext
from pathlib import Path
from typing import Any

from openarmature import checkpoint as official
from openarmature.checkpoint import (
    CheckpointRecord,
    EnclosingFanOutInstance,
    FanOutInstanceProgress,
    FanOutProgress,
    NodePosition,
)

__all__ = [
    "CheckpointRecord",
    "EnclosingFanOutInstance",
    "FanOutInstanceProgress",
    "FanOutProgress",
    "InMemoryCheckpointer",
    "NodePosition",
    "SQLiteCheckpointer",
]


def InMemoryCheckpointer(fan_out_flush_every: int = 0) -> Any:
    batching = official.FanOutInternalSaveBatching(fan_out_flush_every)
    return official.InMemoryCheckpointer(fan_out_internal_save_batching=batching)


def SQLiteCheckpointer(path: Path) -> nullcontext[Any]:
    """In JSON, since a pickled state cannot be migrated. It holds nothing open, so there is nothing to close."""
    return nullcontext(official.SQLiteCheckpointer(path, serialization="json"))
