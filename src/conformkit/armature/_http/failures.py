"""From a server's refusal to its error category (llm-provider §8.x.3, retrieval-provider §8)."""

import math
import re
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from typing import TypeAlias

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
    429: ProviderRateLimit,
}
_MODEL_LOADING = re.compile(r"not[ _](yet[ _])?loaded|model\b.*\bloading|loading\b.*\bmodel|model_loading", re.I)


@dataclass(frozen=True, slots=True)
class Failure:
    """A reply that reports an error. `body` is its parsed JSON, or its text when it is not JSON."""

    status: int
    body: object
    retry_after: float | None = None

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
    return _BY_STATUS.get(failure.status, ProviderInvalidRequest if failure.status // 100 == 4 else ProviderUnavailable)


def error_for(failure: Failure, classifier: Classifier) -> ProviderError:
    """The exception to raise for a failure."""
    error = classifier(failure)(failure.message, status=failure.status, body=failure.body)
    if isinstance(error, ProviderRateLimit):
        error.retry_after = failure.retry_after
    return error


def parse_retry_after(header: str) -> float | None:
    """The seconds that a Retry-After header asks for: finite and not negative, or else None."""
    try:
        date = parsedate_tz(header)
        seconds = max(0.0, mktime_tz(date) - time.time()) if date else float(header)
    except (ValueError, OverflowError):
        return None
    return seconds if 0 <= seconds < math.inf else None


def _message_in(body: object) -> str | None:
    match body:
        case (
            {"error": {"message": str(message)}}
            | {"error": str(message)}
            | {"message": str(message)}
            | {"detail": str(message)}
        ):
            return message
    return None
