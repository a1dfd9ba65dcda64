"""Serving a graph to a transport, one turn at a time (harness)."""

from conformkit.armature.harness.buckets import ErrorBucket
from conformkit.armature.harness.dispatch import DispatchPath, Transmission
from conformkit.armature.harness.errors import (
    HarnessError,
    PathClassificationAmbiguous,
    PayloadInvalid,
    SessionIdUnresolved,
    SignalCorrelationFailed,
    SignalSubscriptionFailed,
)
from conformkit.armature.harness.outcomes import TurnCompleted, TurnErrored, TurnOutcome, TurnSuspended
from conformkit.armature.harness.signals import InMemorySignalCoordinator, SignalCoordinator, SignalSubscription
from conformkit.armature.harness.turns import Harness

__all__ = [
    "DispatchPath",
    "ErrorBucket",
    "Harness",
    "HarnessError",
    "InMemorySignalCoordinator",
    "PathClassificationAmbiguous",
    "PayloadInvalid",
    "SessionIdUnresolved",
    "SignalCoordinator",
    "SignalCorrelationFailed",
    "SignalSubscription",
    "SignalSubscriptionFailed",
    "Transmission",
    "TurnCompleted",
    "TurnErrored",
    "TurnOutcome",
    "TurnSuspended",
]
