"""What a caller can do about an error (harness §7)."""

from enum import StrEnum

from conformkit.armature.errors import is_defect, is_outage
from conformkit.armature.harness.dispatch import Mode


class ErrorBucket(StrEnum):
    """Whether to end the session, try again, or change the request."""

    SESSION_TERMINATING = "session_terminating"
    RETRYABLE_TRANSIENT = "retryable_transient"
    USER_CORRECTABLE = "user_correctable"


_DEFECT = "a mistake in the program"
_OUTAGE = "a store that is down"

_TERMINATING = frozenset(
    {
        _DEFECT,
        "checkpoint_record_invalid",
        "harness_session_id_unresolved",
        "session_load_failed",
        "session_state_migration_chain_ambiguous",
        "session_state_migration_failed",
        "session_state_migration_missing",
        "state_validation_error",
        "suspension_persistence_failed",
    }
)

_USER_CORRECTABLE = frozenset(
    {
        "chat_message_shape_invalid",
        "checkpoint_not_found",
        "harness_path_classification_ambiguous",
        "harness_payload_invalid",
        "harness_signal_correlation_failed",
        "invocation_conflict",
        "lease_lost",
        "prompt_not_found",
        "prompt_render_error",
        "provider_authentication",
        "provider_invalid_model",
        "provider_invalid_request",
        "provider_invalid_response",
        "provider_unsupported_content_block",
        "structured_output_invalid",
        "suspension_record_invalid",
        "suspension_resume_payload_invalid",
    }
)


# These say that a record is wanting, also when its store could not be asked.
_LOOK_UPS = frozenset({"checkpoint_record_invalid", "harness_signal_correlation_failed", "suspension_record_invalid"})


def kind_of(error: Exception, category: str | None) -> str | None:
    """What decides a failure's bucket: its category if that tells enough, or else its causes."""
    if category in _LOOK_UPS and is_outage(error):
        return _OUTAGE
    if category in _TERMINATING | _USER_CORRECTABLE or not is_defect(error):
        return category
    return "invocation_conflict" if category == "session_write_conflict" else _DEFECT


def bucket_of(category: str | None, mode: Mode) -> ErrorBucket:
    """A failure of an unknown kind is retryable: it left the session as it was, and is not the caller's fault."""
    if category in _TERMINATING:
        # §7.1: without sessions, there is none to terminate.
        return ErrorBucket.SESSION_TERMINATING if mode == "sessioned" else ErrorBucket.USER_CORRECTABLE
    return ErrorBucket.USER_CORRECTABLE if category in _USER_CORRECTABLE else ErrorBucket.RETRYABLE_TRANSIENT
