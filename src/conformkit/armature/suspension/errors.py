"""The errors of suspension §9."""

from conformkit.armature.errors import ArmatureError


class SuspensionError(ArmatureError):
    """An invocation cannot be suspended or resumed."""


class SuspensionPersistenceFailed(SuspensionError):
    """The paused invocation or its session could not be saved, so the invocation errored instead."""

    category = "suspension_persistence_failed"

    def __init__(self, invocation_id: str, cause: Exception) -> None:
        super().__init__(f"cannot suspend invocation {invocation_id!r}: {cause}")
        self.invocation_id = invocation_id


class SuspensionRecordInvalid(SuspensionError):
    """The invocation is not suspended, or its record is unreadable or does not fit the graph."""

    category = "suspension_record_invalid"

    def __init__(self, invocation_id: str, reason: str) -> None:
        super().__init__(f"cannot resume invocation {invocation_id!r}: {reason}")
        self.invocation_id = invocation_id


class SuspensionResumePayloadInvalid(SuspensionError):
    """The signal's payload does not fit the state. The invocation is still suspended."""

    category = "suspension_resume_payload_invalid"

    def __init__(self, invocation_id: str, reason: str) -> None:
        super().__init__(f"the signal payload for invocation {invocation_id!r} is invalid: {reason}")
        self.invocation_id = invocation_id


class SuspensionInUnsupportedContext(SuspensionError):
    """`suspend` was called from somewhere that cannot be suspended."""

    category = "suspension_in_unsupported_context"
