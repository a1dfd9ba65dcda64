"""Tracing for graphs. The back ends are the subpackages `otel` and `langfuse`."""
