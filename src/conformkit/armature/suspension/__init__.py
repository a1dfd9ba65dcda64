"""Suspension: an invocation that pauses for a signal, and continues later in any process."""

from typing import TYPE_CHECKING

from conformkit.armature._lazy import lazy_exports
from conformkit.armature.events import SignalDescriptor
from conformkit.armature.suspension.errors import (
    SuspensionError,
    SuspensionInUnsupportedContext,
    SuspensionPersistenceFailed,
    SuspensionRecordInvalid,
    SuspensionResumePayloadInvalid,
)
from conformkit.armature.suspension.memory import InMemorySuspensionStore
from conformkit.armature.suspension.operation import suspend
from conformkit.armature.suspension.records import SuspensionRecord, SuspensionStore

if TYPE_CHECKING:
    from conformkit.armature.suspension.postgres import PostgresSuspensionStore
    from conformkit.armature.suspension.sqlite import SQLiteSuspensionStore
else:
    __getattr__ = lazy_exports(__name__, PostgresSuspensionStore="postgres", SQLiteSuspensionStore="sqlite")

__all__ = [
    "InMemorySuspensionStore",
    "PostgresSuspensionStore",
    "SQLiteSuspensionStore",
    "SignalDescriptor",
    "SuspensionError",
    "SuspensionInUnsupportedContext",
    "SuspensionPersistenceFailed",
    "SuspensionRecord",
    "SuspensionRecordInvalid",
    "SuspensionResumePayloadInvalid",
    "SuspensionStore",
    "suspend",
]
