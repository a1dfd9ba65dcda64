"""Langfuse traces for a graph (observability §8). `LangfuseSDKAdapter`, in the module `sdk`, needs the extra."""

from conformkit.armature.observability.langfuse.client import (
    LangfuseClient,
    LangfuseCredentials,
    LangfuseHandle,
    LangfuseObservation,
    LangfuseTrace,
)
from conformkit.armature.observability.langfuse.isolation import LangfuseProviderIsolationUnavailable
from conformkit.armature.observability.langfuse.observer import LangfuseObserver
from conformkit.armature.observability.langfuse.recorder import InMemoryLangfuseClient
from conformkit.armature.observability.langfuse.scopes import langfuse_trace_id

__all__ = [
    "InMemoryLangfuseClient",
    "LangfuseClient",
    "LangfuseCredentials",
    "LangfuseHandle",
    "LangfuseObservation",
    "LangfuseObserver",
    "LangfuseProviderIsolationUnavailable",
    "LangfuseTrace",
    "langfuse_trace_id",
]
