"""What the kit has on record of the public corpus. `python -m tools.generate` writes the file."""

from functools import cache
from pathlib import Path

import msgspec
from msgspec import Struct

from conformkit.suites.openarmature.homes.texts import Home

RECORD = Path(__file__).with_name("recorded.json")


class RecordedDirectory(Struct, frozen=True):
    """`legacy` are the directives that it uses without a home. `users` counts the fixtures that use each directive."""

    notes: dict[str, Home] = {}
    legacy: tuple[str, ...] = ()
    users: dict[str, int] = {}

    def has(self, name: str) -> bool:
        return name in self.notes or name in self.legacy


class Recorded(Struct, frozen=True):
    """`terms` gives the line on which each section of §5 defines each name, as `{name: {section: line}}`."""

    terms: dict[str, dict[str, int]]
    directories: dict[str, RecordedDirectory]


@cache
def recorded() -> Recorded:
    return msgspec.json.decode(RECORD.read_bytes(), type=Recorded)
