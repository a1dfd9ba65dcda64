"""Versions of a spec: their order, and what holds for only some of them."""

import re
from functools import lru_cache

from msgspec import Struct

_VERSION = re.compile(r"([0-9]{1,9})\.([0-9]{1,9})\.([0-9]{1,9})(-[\w.]+)?")


@lru_cache(maxsize=256)
def rank(version: str) -> tuple[int, ...]:
    """A key that sorts versions, a draft before its release. A text that is no version has the empty key."""
    parts = _VERSION.fullmatch(version)
    return (*map(int, parts.groups()[:3]), not parts[4]) if parts else ()


def reaches(version: str, milestone: str) -> bool:
    """Whether `version` is `milestone` or later."""
    return rank(version) >= rank(milestone)


class Dated(Struct, frozen=True, eq=False, kw_only=True):
    """Something that came with the version `since`, or is gone from the version `until` on.

    `replacement` says what to write once it is gone.
    """

    since: str | None = None
    until: str | None = None
    replacement: str | None = None

    def stands_in(self, version: str) -> bool:
        return (not self.since or reaches(version, self.since)) and not (self.until and reaches(version, self.until))

    def why_not_in(self, version: str) -> str:
        """The rest of a sentence about a name that does not stand in the version."""
        if self.since and not reaches(version, self.since):
            remedy = "If it is for a later version, name that with --spec-version."
            return f"came with v{self.since}, and this suite is read as v{version}. {remedy}"
        return f"was removed in v{self.until}." + (f" Write {self.replacement} instead." if self.replacement else "")


class SuiteVersion(Struct, frozen=True):
    """The version that a file is read under. A `notice` says why that is not the one that was asked for or told."""

    version: str
    notice: str | None = None
