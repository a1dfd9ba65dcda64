"""The warnings that the spec gives a fixed event name, by which an alert can find them (observability §7)."""

import logging
from collections.abc import Mapping
from enum import StrEnum

EVENT_NAME = "otel.event.name"
"""The field of a `logging` record that becomes its `EventName`. The key is OpenTelemetry's own convention."""

_log = logging.getLogger("conformkit.armature.observability")


class Diagnostic(StrEnum):
    """The whole table of §7. Any other record goes without an event name, since a runtime must not invent one."""

    SHARED_PROVIDER_ACCEPTED = "openarmature.langfuse.shared_provider_accepted"
    PAYLOAD_SUPPRESSED = "openarmature.langfuse.payload_suppressed"
    SUPPLIED_CLIENT_SHARED_PROVIDER = "openarmature.langfuse.supplied_client_shared_provider"
    SHARED_PROVIDER_NO_PAYLOAD = "openarmature.langfuse.shared_provider_no_payload"
    SCHEMA_NOT_HONORED = "openarmature.structured_output.schema_not_honored"
    TOKEN_BUDGET_EXCEEDED = "openarmature.token_budget.exceeded"

    def warn(self, message: str, *arguments: object, attributes: Mapping[str, object] | None = None) -> None:
        """Log `message % arguments` at `WARNING`. The log bridge adds the invocation's ids to `attributes`."""
        _log.warning(message, *arguments, extra={**(attributes or {}), EVENT_NAME: self.value}, stacklevel=2)
