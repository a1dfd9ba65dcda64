"""From a server's refusal to its error category (llm-provider §8.x.3, retrieval-provider §8)."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

from conformkit.armature._http.codec import reported_text
from conformkit.armature._http.delays import asked_delay
from conformkit.armature._http.errors import (
    ProviderAuthentication,
    ProviderError,
    ProviderInvalidModel,
    ProviderInvalidRequest,
    ProviderModelNotLoaded,
    ProviderRateLimit,
    ProviderUnavailable,
)

_BY_STATUS: Mapping[int, type[ProviderError]] = {
    401: ProviderAuthentication,
    402: ProviderAuthentication,
    403: ProviderAuthentication,
    404: ProviderInvalidModel,
    408: ProviderUnavailable,
    424: ProviderUnavailable,  # TEI: the model's backend failed.
    429: ProviderRateLimit,
    498: ProviderAuthentication,  # Cohere: the token is invalid.
    499: ProviderUnavailable,  # Cohere: the request was cancelled.
}
# An error that comes after a 200 has no status of its own, but vendors name its kind.
_STATUS_BY_NAME = {
    name: status
    for status, names in {
        400: ("invalid_request_error", "INVALID_ARGUMENT"),
        401: ("authentication_error", "invalid_api_key", "UNAUTHENTICATED"),
        402: ("billing_error",),
        403: ("permission_error", "PERMISSION_DENIED"),
        404: ("not_found_error", "model_not_found", "NOT_FOUND"),
        413: ("request_too_large",),
        429: ("rate_limit_error", "rate_limit_exceeded", "RESOURCE_EXHAUSTED"),
        500: ("api_error", "server_error", "INTERNAL"),
        503: ("UNAVAILABLE",),
        504: ("timeout_error", "DEADLINE_EXCEEDED"),
        529: ("overloaded_error",),
    }.items()
    for name in names
}
_UNKNOWN_MODEL = re.compile("model_not_found", re.I)
_MODEL_LOADING = re.compile(r"not[ _](yet[ _])?loaded|model\b.*\bloading|loading\b.*\bmodel|model_loading", re.I)


@dataclass(frozen=True, slots=True)
class Failure:
    """A reply that reports an error. `body` is its parsed JSON, or its text when it is not JSON."""

    status: int
    body: object
    headers: Mapping[str, str] = field(default_factory=dict)

    @property
    def message(self) -> str:
        """The server's own words, wherever its error envelope keeps them, or else the status."""
        return _message_in(self.body) or f"HTTP {self.status}: {str(self.body)[:200] or 'no body'}"

    def says(self, pattern: re.Pattern[str]) -> bool:
        """Whether the start of the body, its codes as well as its message, matches `pattern`."""
        return pattern.search(str(self.body)[:2000]) is not None


Classifier: TypeAlias = Callable[[Failure], type[ProviderError]]


def classify(failure: Failure) -> type[ProviderError]:
    """The category that every mapping gives a failure, unless it knows better from the body."""
    if failure.status == 503 and failure.says(_MODEL_LOADING):
        return ProviderModelNotLoaded
    if failure.status in (400, 422) and failure.says(_UNKNOWN_MODEL):
        return ProviderInvalidModel
    return _BY_STATUS.get(failure.status, ProviderInvalidRequest if failure.status // 100 == 4 else ProviderUnavailable)


def error_for(failure: Failure, classifier: Classifier) -> ProviderError:
    """The exception to raise for a failure."""
    return classifier(failure)(
        failure.message,
        status=failure.status,
        body=failure.body,
        retry_after=asked_delay(failure.headers, failure.body),
        should_retry={"true": True, "false": False}.get(failure.headers.get("x-should-retry", "")),
    )


def reports_error(body: object) -> bool:
    """Whether a reply or an event that came with a 200 holds an error all the same."""
    return isinstance(body, dict) and isinstance(error := body.get("error"), dict | str) and bool(error)


def status_within(body: object) -> int | None:
    """The status that an error's body gives as its code, or that its name stands for."""
    match body:
        case {"error": {"code": int() | str() as code}} if re.fullmatch("[45][0-9][0-9]", str(code)):
            return int(code)
    return status_named(body)


def status_named(body: object) -> int | None:
    """The status that goes with an error's name, such as 429 with `RESOURCE_EXHAUSTED`."""
    names = (reported_text(body, "error", key) for key in ("code", "status", "type"))
    return next((_STATUS_BY_NAME[name] for name in names if name in _STATUS_BY_NAME), None)


def _message_in(body: object) -> str | None:
    match body:
        case (
            {"error": {"message": str(message)}}
            | {"error": str(message)}
            | {"message": str(message)}
            | {"detail": str(message) | {"message": str(message)}}
        ):
            return message
    return None
