"""The ledger: for each MUST of a spec's prose, what pins it, or why nothing does.

It is data, one YAML file for each document, and holds no sentence of a spec. Its labels are model-labelled.
"""

from enum import StrEnum
from pathlib import Path

import msgspec
import yaml
from msgspec import Struct


class Status(StrEnum):
    """Whether an implementation that broke a requirement would be noticed."""

    PINNED = "pinned"
    OPEN = "open"
    ADAPTER = "adapter"
    UNOBSERVABLE = "unobservable"


class Entry(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """One requirement, by its section and digest. `about` says in a few words what it asks.

    Each of `cases` is a case's id, or a fixture's for all of its cases. An entry that nothing pins gives its reason
    under its status: `open`, `adapter` if it binds only adapters or fixtures, or `unobservable`.
    """

    section: str
    digest: str
    about: str
    cases: tuple[str, ...] = ()
    laws: tuple[str, ...] = ()
    open: str | None = None
    adapter: str | None = None
    unobservable: str | None = None

    def __post_init__(self) -> None:
        if sum(map(bool, (self.cases or self.laws, self.open, self.adapter, self.unobservable))) != 1:
            raise ValueError(f"{self.digest} needs either cases or laws, or one of open, adapter and unobservable")

    @property
    def status(self) -> Status:
        reasons = {Status.OPEN: self.open, Status.ADAPTER: self.adapter, Status.UNOBSERVABLE: self.unobservable}
        return next((status for status, reason in reasons.items() if reason), Status.PINNED)

    @property
    def reason(self) -> str:
        return self.open or self.adapter or self.unobservable or ""


def read_ledger(folder: Path) -> dict[str, list[Entry]]:
    """The entries of each document, by its name."""
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)  # All is text, so that section 8.10 is not 8.1.
    documents = {file.stem: yaml.load(file.read_bytes(), loader) for file in sorted(folder.glob("*.yaml"))}
    return {name: msgspec.convert(entries, list[Entry]) for name, entries in documents.items()}
