"""The error categories of harness §10. A harness returns them inside an errored turn, and does not raise them."""

from conformkit.armature.errors import ArmatureError


class HarnessError(ArmatureError):
    """The harness itself could not carry out a turn."""


class SessionIdUnresolved(HarnessError):
    """A turn needs a session, and the transmission names none."""

    category = "harness_session_id_unresolved"


class PathClassificationAmbiguous(HarnessError):
    """The transmission asks for more than one dispatch path."""

    category = "harness_path_classification_ambiguous"


class SignalCorrelationFailed(HarnessError):
    """The signal belongs to no paused invocation, or to several."""

    category = "harness_signal_correlation_failed"


class SignalSubscriptionFailed(HarnessError):
    """The coordinator refused a subscription. The invocation is still paused, and can be resumed by its id."""

    category = "harness_signal_subscription_failed"

    def __init__(self, invocation_id: str, signal_id: str) -> None:
        super().__init__(f"cannot subscribe invocation {invocation_id!r} to the signal {signal_id!r}")
        self.invocation_id = invocation_id


class PayloadInvalid(HarnessError):
    """No initial state can be built from the payload. §7.3 describes this failure, and leaves its name open."""

    category = "harness_payload_invalid"
