"""Middleware: control over what happens around a node, an instance or a branch (pipeline-utilities §2 to §6)."""

from conformkit.armature.pipeline.isolation import FailureIsolationMiddleware
from conformkit.armature.pipeline.middleware import Middleware, NextCall, Update
from conformkit.armature.pipeline.retry import (
    RetryConfig,
    RetryMiddleware,
    default_classifier,
    deterministic_backoff,
    exponential_jitter_backoff,
)
from conformkit.armature.pipeline.timing import TimingMiddleware, TimingRecord

__all__ = [
    "FailureIsolationMiddleware",
    "Middleware",
    "NextCall",
    "RetryConfig",
    "RetryMiddleware",
    "TimingMiddleware",
    "TimingRecord",
    "Update",
    "default_classifier",
    "deterministic_backoff",
    "exponential_jitter_backoff",
]
