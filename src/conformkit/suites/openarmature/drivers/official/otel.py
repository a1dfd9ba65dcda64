"""The OpenTelemetry observer and its log bridge."""

from typing import Any

from openarmature.observability import otel as official
from openarmature.observability.otel import install_log_bridge

__all__ = ["OTelObserver", "install_log_bridge"]


def OTelObserver(span_processor: Any, **options: Any) -> Any:
    if "payload_byte_cap" in options:
        options["payload_max_bytes"] = options.pop("payload_byte_cap")
    return official.OTelObserver(span_processor, **options)
