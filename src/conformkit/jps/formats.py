"""The string formats that §2.2, §3.2 and §9.2 assert."""

import calendar
import ipaddress
import re

is_decimal = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?").fullmatch

# RFC 3986, appendix A. A percent sign is let through here, and its two digits are checked apart.
_PLAIN = r"A-Za-z0-9\-._~!$&'()*+,;="
_URI = re.compile(
    rf"""
    [A-Za-z][A-Za-z0-9+.-]*:
    (?: //(?:[{_PLAIN}%:]*@)? (?:\[(?P<literal>[{_PLAIN}:]+)\]|[{_PLAIN}%]*) (?::[0-9]*)? (?:/[{_PLAIN}%:@/]*)?
      | (?!//)[{_PLAIN}%:@/]* )
    (?:\?[{_PLAIN}%:@/?]*)?
    (?:\#[{_PLAIN}%:@/?]*)?
    """,
    re.VERBOSE,
).fullmatch
_STRAY_PERCENT = re.compile(r"%(?![0-9A-Fa-f]{2})").search
_IP_FUTURE = re.compile(r"[Vv][0-9A-Fa-f]+\..+").fullmatch

# RFC 3339 §5.6
_DATE = re.compile(r"(\d{4})-(0[1-9]|1[0-2])-(\d\d)", re.ASCII).fullmatch
_TIME = re.compile(
    r"[Tt]([01]\d|2[0-3]):([0-5]\d):([0-5]\d|60)(?:\.\d+)?(?:[Zz]|([+-])([01]\d|2[0-3]):([0-5]\d))", re.ASCII
).fullmatch
_MINUTES_A_DAY = 24 * 60

# §9.2 lists the code points, so that no update of Unicode changes a verdict.
_INVISIBLE = re.compile(
    r"[\x00-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u2028-\u202e\u2060-\u206f"
    r"\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufff8\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff]"
).search
_WHITE_SPACE = re.compile(r"[ \xa0\u1680\u2000-\u200a\u202f\u205f\u3000]").match


def label_flaw(label: str) -> str | None:
    """What keeps a non-empty string from being an annotation, as a clause for a message."""
    if match := _INVISIBLE(label):
        return f"hold the control or invisible character U+{ord(match[0]):04X}"
    if match := _WHITE_SPACE(label[0]) or _WHITE_SPACE(label[-1]):
        return f"begin or end with the white space U+{ord(match[0]):04X}"
    return None


def is_uri(text: str) -> bool:
    """Whether the text is an absolute URI of RFC 3986. A fragment is allowed."""
    match = _URI(text)
    if not match or _STRAY_PERCENT(text):
        return False
    return match["literal"] is None or _is_ip_literal(match["literal"])


def _is_ip_literal(text: str) -> bool:
    try:
        ipaddress.IPv6Address(text)
    except ValueError:
        return bool(_IP_FUTURE(text))
    return True


def is_date(text: str) -> bool:
    """Whether the text is a `full-date` of RFC 3339, and a day that exists."""
    if not (match := _DATE(text)):
        return False
    year, month, day = match.groups()
    return "01" <= day <= "28" or 1 <= int(day) <= calendar.monthrange(int(year), int(month))[1]


def is_date_time(text: str) -> bool:
    """Whether the text is a `date-time` of RFC 3339, which always has an offset."""
    if not (is_date(text[:10]) and (match := _TIME(text, 10))):
        return False
    hour, minute, second, sign, offset_hour, offset_minute = match.groups("0")
    if second != "60":
        return True
    # A leap second ends a UTC day (RFC 3339 §5.7).
    offset = (int(offset_hour) * 60 + int(offset_minute)) * (-1 if sign == "-" else 1)
    return (int(hour) * 60 + int(minute) - offset) % _MINUTES_A_DAY == _MINUTES_A_DAY - 1
