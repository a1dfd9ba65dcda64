"""The canonical middleware."""

from dataclasses import replace
from typing import Any

from openarmature import graph as official
from openarmature.graph import FailureIsolationMiddleware, RetryMiddleware, deterministic_backoff

from conformkit.suites.openarmature.drivers.official.lacks import lacks

__all__ = ["FailureIsolationMiddleware", "RetryConfig", "RetryMiddleware", "TimingMiddleware", "deterministic_backoff"]


def RetryConfig(**options: Any) -> Any:
    """The package leaves `backoff` unset, and documents this function as what that stands for."""
    config = official.RetryConfig(**options)
    return config if config.backoff else replace(config, backoff=official.exponential_jitter_backoff)


def TimingMiddleware(**options: Any) -> Any:
    if "node_name" not in options:
        lacks("timing middleware for a whole graph")
    return official.TimingMiddleware(**options)
