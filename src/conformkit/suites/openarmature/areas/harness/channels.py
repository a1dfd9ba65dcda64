"""What a harness did with a turn, under the field names of the harness and harness-chat specs."""

from typing import Any, Literal, NotRequired, TypedDict

from conformkit.suites.openarmature.areas.suspension.channels import Descriptor
from conformkit.suites.openarmature.observation import Channel

Outcome = Literal["completed", "suspended", "errored"]
Message = dict[str, Any]


class Turn(TypedDict):
    """The outcome that the harness returned. Only a chat turn has messages.

    `dispatch_path` is the intent that it acted on, and `error_bucket` is `session_terminating`, `retryable_transient`
    or `user_correctable`.
    """

    outcome: Outcome
    dispatch_path: NotRequired[str | None]
    error_bucket: NotRequired[str]
    error_category: NotRequired[str | None]
    replies: NotRequired[list[Message]]
    pending_messages: NotRequired[list[Message]]
    reply: NotRequired[Message]
    signal_descriptor: NotRequired[Descriptor]


class InvokeCall(TypedDict):
    """One invocation by the harness, and how it ended. An argument that the harness did not pass is null."""

    session_id: str | None
    resume_invocation: str | None
    signal_payload: dict[str, Any] | None
    outcome: Outcome
    descriptor: NotRequired[Descriptor]


class Subscription(TypedDict):
    """The suspended invocation that a signal is to resume."""

    invocation_id: str
    descriptor: Descriptor


class Outbound(TypedDict):
    """What the driver's transport makes of a turn.

    The `payload` of a completion is the state, and that of an acknowledgment has `invocation_id` and `signal_id`. That
    of an error has `category`, `bucket` and `diagnostic_message`, and the flags `intervention_required`, `retry_safe`
    and `user_action_required`, each of which is true for one of the three buckets, in their order.
    """

    shape: Literal["completion_response", "suspended_acknowledgment", "error_response"]
    payload: dict[str, Any]


class ListenerCall(Turn):
    """A turn's outcome, as the `listener` of this name was given it."""

    listener: str


CHANNELS = [
    Channel("turn", Turn, "How the harness said that the turn ended."),
    Channel("turn_returned", bool, "Whether the harness returned without any further input."),
    Channel("seconds_after_invoke", float, "How long the harness took to return once its last invocation had."),
    Channel("invoke_calls", list[InvokeCall], "Each invocation that the harness made."),
    Channel("subscriptions", list[Subscription], "Each subscription that the harness gave the signal coordinator."),
    Channel("outbound", Outbound, "What the transport sent back."),
    Channel("listener_calls", list[ListenerCall], "Each call of a subscribed listener."),
    Channel("next_send", Turn, "The outcome of a signal's `then_send`."),
]
