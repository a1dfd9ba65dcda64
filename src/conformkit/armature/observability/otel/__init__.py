"""OpenTelemetry spans, metrics and correlated logs for a graph (observability §3 to §7, §11)."""

from conformkit.armature.observability.otel.logs import LogBridge, install_log_bridge
from conformkit.armature.observability.otel.observer import OTelObserver

__all__ = ["LogBridge", "OTelObserver", "install_log_bridge"]
