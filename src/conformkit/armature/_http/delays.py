"""How long a server asks its caller to wait before trying again."""

import math
import time
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz


def asked_delay(headers: Mapping[str, str], body: object) -> float | None:
    """The seconds that a failed reply names, by the most exact of the ways that vendors have. None if it names none."""
    asked = (
        _seconds(headers.get("retry-after-ms", ""), unit=0.001),
        _retry_after(headers.get("retry-after", "")),
        _retry_info(body),
    )
    return next((seconds for seconds in asked if seconds is not None), None)


def _retry_after(header: str) -> float | None:
    try:
        date = parsedate_tz(header)
        return max(0.0, mktime_tz(date) - time.time()) if date else _seconds(header)
    except (ValueError, OverflowError):
        return None


def _retry_info(body: object) -> float | None:
    """Google's APIs put a `RetryInfo` among an error's details, with a duration such as `"20s"`."""
    match body:
        case {"error": {"details": list(details)}}:
            delays = (detail.get("retryDelay") for detail in details if isinstance(detail, dict))
            return next((_seconds(delay.removesuffix("s")) for delay in delays if isinstance(delay, str)), None)
    return None


def _seconds(text: str, unit: float = 1.0) -> float | None:
    try:
        seconds = float(text) * unit
    except ValueError:
        return None
    return seconds if 0 <= seconds < math.inf else None
