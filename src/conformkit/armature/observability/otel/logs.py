"""A bridge from `logging` to the OTel Logs SDK that correlates records with their invocation (observability §7)."""

import logging
from importlib.util import find_spec
from typing import TYPE_CHECKING

from opentelemetry.context import _SUPPRESS_INSTRUMENTATION_KEY, get_value

from conformkit.armature._diagnostics import EVENT_NAME
from conformkit.armature.context import current_correlation_id, current_session_id, get_invocation_metadata
from conformkit.armature.observability.otel.attributes import Attributes, attribute_value, cross_cutting
from conformkit.armature.observability.payload import present

if TYPE_CHECKING or find_spec("opentelemetry.logs"):
    from opentelemetry.logs import LoggerProvider, SeverityNumber
else:  # Its name before 1.46.
    from opentelemetry._logs import LoggerProvider, SeverityNumber

_SEVERITIES = (
    (logging.CRITICAL, SeverityNumber.FATAL),
    (logging.ERROR, SeverityNumber.ERROR),
    (logging.WARNING, SeverityNumber.WARN),
    (logging.INFO, SeverityNumber.INFO),
    (logging.DEBUG, SeverityNumber.DEBUG),
)
_STANDARD_FIELDS = frozenset(vars(logging.makeLogRecord({}))) | {"message", "asctime", EVENT_NAME}


class LogBridge(logging.Handler):
    """Emits each record with the current span's ids, and the invocation's correlation id, session and metadata."""

    def __init__(self, provider: LoggerProvider, level: int = logging.NOTSET) -> None:
        super().__init__(level)
        self.provider = provider
        self.addFilter(lambda record: not _is_about_exporting(record))

    def emit(self, record: logging.LogRecord) -> None:
        """Hand a record to the provider. A failure goes to `handleError`, and is not raised."""
        try:
            self.provider.get_logger(record.name).emit(
                timestamp=round(record.created * 1e9),
                severity_number=_severity(record.levelno),
                severity_text=record.levelname,
                body=record.getMessage(),
                attributes=_attributes(record),
                event_name=getattr(record, EVENT_NAME, None),
                exception=record.exc_info[1] if record.exc_info else None,
            )
        except Exception:
            self.handleError(record)


def install_log_bridge(provider: LoggerProvider, *, level: int = logging.NOTSET) -> LogBridge:
    """Add a `LogBridge` to the root logger, once for each provider. Loggers keep their own levels."""
    root = logging.getLogger()
    for handler in root.handlers:
        if isinstance(handler, LogBridge) and handler.provider is provider:
            return handler
    root.addHandler(bridge := LogBridge(provider, level))
    return bridge


def _is_about_exporting(record: logging.LogRecord) -> bool:
    """Exporting such a record would write another, for ever. Langfuse's debug records also quote whole payloads."""
    if get_value(_SUPPRESS_INSTRUMENTATION_KEY):  # The SDK sets it around each export, whose HTTP library also logs.
        return True
    library = record.name.partition(".")[0]
    return library == "opentelemetry" or (library == "langfuse" and record.levelno <= logging.DEBUG)


def _severity(level: int) -> SeverityNumber:
    return next((severity for floor, severity in _SEVERITIES if level >= floor), SeverityNumber.TRACE)


def _attributes(record: logging.LogRecord) -> Attributes:
    extra = {key: attribute_value(value) for key, value in present(vars(record)).items() if key not in _STANDARD_FIELDS}
    return cross_cutting(current_correlation_id(), current_session_id(), get_invocation_metadata()) | extra
