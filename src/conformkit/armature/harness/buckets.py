"""What a caller can do about an error (harness §7)."""

from enum import StrEnum

from conformkit.armature.harness.dispatch import Mode


class ErrorBucket(StrEnum):
    """Whether to end the session, try again, or change the request."""

    SESSION_TERMINATING = "session_terminating"
    RETRYABLE_TRANSIENT = "retryable_transient"
    USER_CORRECTABLE = "user_correctable"


_TERMINATING = frozenset(
    {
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
        "harness_path_classification_ambiguous",
        "harness_payload_invalid",
        "harness_signal_correlation_failed",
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


def bucket_of(category: str | None, mode: Mode) -> ErrorBucket:
    """A failure of an unknown kind is retryable: it left the session as it was, and is not the caller's fault."""
    if category in _TERMINATING:
        # §7.1: without sessions, there is none to terminate.
        return ErrorBucket.SESSION_TERMINATING if mode == "sessioned" else ErrorBucket.USER_CORRECTABLE
    return ErrorBucket.USER_CORRECTABLE if category in _USER_CORRECTABLE else ErrorBucket.RETRYABLE_TRANSIENT
