"""Inbound transmissions, and the path that each one takes (harness §3)."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Literal, TypeAlias
from uuid import uuid4

from conformkit.armature.harness.errors import PathClassificationAmbiguous, SessionIdUnresolved

Mode: TypeAlias = Literal["sessioned", "stateless"]
Intent: TypeAlias = Literal["new_session", "existing_session", "signal_resume"]


class DispatchPath(StrEnum):
    """Each value is the section of the spec that defines the path."""

    STATELESS = "3.0"
    NEW_SESSION = "3.1"
    EXISTING_SESSION = "3.2"
    SIGNAL_RESUME = "3.3"


@dataclass(frozen=True, slots=True, kw_only=True)
class Transmission:
    """A request or an event, as a transport hands it over.

    `payload` becomes the initial state. A signal has `signal_payload` instead, and names its target by
    any of `suspension_id`, `invocation_id` and `signal_id`. Without an `intent`, the fields that are set decide
    the path.
    """

    intent: Intent | None = None
    session_id: str | None = None
    payload: Mapping[str, Any] = field(default_factory=dict)
    invocation_id: str | None = None
    signal_id: str | None = None
    signal_payload: Mapping[str, Any] | None = None
    suspension_id: str | None = None

    @property
    def is_signal(self) -> bool:
        parts = (self.invocation_id, self.signal_id, self.suspension_id, self.signal_payload)
        return self.intent == "signal_resume" or any(part is not None for part in parts)


_PATHS: dict[Intent, DispatchPath] = {
    "new_session": DispatchPath.NEW_SESSION,
    "existing_session": DispatchPath.EXISTING_SESSION,
    "signal_resume": DispatchPath.SIGNAL_RESUME,
}


def classify(transmission: Transmission, mode: Mode) -> DispatchPath:
    """§3.4: the path follows from the transmission alone, and never from what a store holds."""
    intent = transmission.intent or _implied_intent(transmission)
    if intent not in _PATHS:
        raise PathClassificationAmbiguous(f"the intent must be one of {', '.join(_PATHS)}, not {intent!r}")
    if transmission.is_signal and intent != "signal_resume":
        raise PathClassificationAmbiguous(f"the transmission carries a signal, but its intent is {intent!r}")
    if transmission.is_signal and transmission.payload:
        raise PathClassificationAmbiguous("a signal takes a signal_payload, and its payload would be lost")
    return DispatchPath.STATELESS if mode == "stateless" else _PATHS[intent]


def _implied_intent(transmission: Transmission) -> Intent:
    if transmission.is_signal:
        return "signal_resume"
    return "new_session" if transmission.session_id is None else "existing_session"


def resolve_session_id(transmission: Transmission, path: DispatchPath) -> str | None:
    """The session to thread into a new invocation."""
    if path is DispatchPath.STATELESS:
        return None
    if path is DispatchPath.NEW_SESSION and transmission.session_id is None:
        return str(uuid4())
    return require_session_id(transmission.session_id)


def require_session_id(session_id: object) -> str:
    """A session id is a string that is not empty."""
    if not isinstance(session_id, str) or not session_id:
        raise SessionIdUnresolved(f"the session id must be a string that is not empty, not {session_id!r}")
    return session_id
