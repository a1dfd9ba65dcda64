"""The three ways in which a turn ends (harness §5)."""

from dataclasses import dataclass
from typing import Generic, Literal, TypeAlias, TypeVar

from conformkit.armature.errors import category_of, classify_cause_chain
from conformkit.armature.events import SignalDescriptor
from conformkit.armature.harness.buckets import ErrorBucket, bucket_of, kind_of
from conformkit.armature.harness.dispatch import DispatchPath, Mode
from conformkit.armature.harness.errors import SignalCorrelationFailed
from conformkit.armature.suspension import SuspensionRecordInvalid, SuspensionResumePayloadInvalid

S = TypeVar("S")

_REFUSALS = (SignalCorrelationFailed, SuspensionRecordInvalid, SuspensionResumePayloadInvalid)


@dataclass(frozen=True, slots=True, kw_only=True)
class TurnCompleted(Generic[S]):
    """The graph reached END with `state`."""

    outcome: Literal["completed"] = "completed"
    dispatch_path: DispatchPath
    session_id: str | None
    invocation_id: str
    state: S


@dataclass(frozen=True, slots=True, kw_only=True)
class TurnSuspended(Generic[S]):
    """The invocation is stored and subscribed to its signal. Nothing waits for it in this process."""

    outcome: Literal["suspended"] = "suspended"
    dispatch_path: DispatchPath
    session_id: str | None
    invocation_id: str
    state: S
    descriptor: SignalDescriptor
    suspension_id: str = ""
    """Names this very pause. A signal that gives it can answer no later one, however often it is sent."""


@dataclass(frozen=True, slots=True, kw_only=True)
class TurnErrored:
    """`dispatch_path` is None when the transmission could not be classified."""

    outcome: Literal["errored"] = "errored"
    dispatch_path: DispatchPath | None
    session_id: str | None
    error_bucket: ErrorBucket
    error_category: str | None
    message: str
    error: Exception
    invocation_id: str | None = None
    """What to resume, if an invocation had begun."""


TurnOutcome: TypeAlias = TurnCompleted[S] | TurnSuspended[S] | TurnErrored


def errored_turn(error: Exception, mode: Mode, path: DispatchPath | None, session_id: str | None) -> TurnErrored:
    """§5.2. A node's own error decides the bucket, and not the `node_exception` that carries it."""
    caught = classify_cause_chain(error)
    category = caught.category or category_of(error)
    return TurnErrored(
        dispatch_path=path,
        session_id=session_id,
        error_bucket=bucket_of(kind_of(error, category), mode),
        error_category=category,
        message=caught.message,
        error=error,
        invocation_id=getattr(error, "invocation_id", None),
    )


def is_refusal(turn: TurnOutcome[S]) -> bool:
    """Whether a signal was turned away before it resumed anything."""
    return isinstance(turn, TurnErrored) and isinstance(turn.error, _REFUSALS)
