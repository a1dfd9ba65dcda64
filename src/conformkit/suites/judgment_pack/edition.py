"""One version of Core as a value: the rules for its packs, and what its manifests may say."""

from contextlib import suppress
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from conformkit.jps import carrier, versions
from conformkit.jps.limits import DEFAULT_LIMITS
from conformkit.jps.values import Value
from conformkit.runner.versions import Dated, reaches
from conformkit.suites.judgment_pack.scenario import OLDEST, VERSIONS, Evaluate, Scenario, Validate

_Task = TypeVar("_Task", Validate, Evaluate, Scenario)

_LATER_MEMBERS = {
    "diagnosticVocabulary": Dated(since="0.3.0"),
    "expectedAdvisories": Dated(since="0.3.0"),
    "expectedDiagnostics": Dated(since="0.5.0"),
    "readerProfiles": Dated(since="0.5.0"),
    "pairs": Dated(since="0.5.0"),
    "ownEvaluationForm": Dated(since="0.5.0"),
}
"""The members of a manifest or of a row that the first corpora did not have."""


class Edition(Struct, frozen=True):
    """`version` is one of `VERSIONS`: a selector is exact, so there is no Edition in between (§11)."""

    version: str

    @property
    def core(self) -> versions.Version:
        return versions.VERSIONS[self.version]

    @property
    def reader(self) -> versions.Reader:
        """A reader of this version alone, which is what a suite tests."""
        return versions.Reader((self.version,))

    def restrict(self, task: _Task) -> _Task:
        """The task for a reader of this version alone."""
        return replace(task, spec_version=None if self.version == OLDEST else self.version)

    def objection_to(self, member: str) -> str | None:
        """Why a manifest of this version cannot have a member that a later one has."""
        dates = _LATER_MEMBERS.get(member, Dated())
        if dates.stands_in(self.version):
            return None
        remedy = "If it is for a later version, name that in `specVersion`, or with --spec-version"
        return f"`{member}` came with {dates.since}, and this manifest is read as {self.version}. {remedy}"


def nearest(version: str) -> Edition:
    """The newest Edition that a driver's version reaches, or else the oldest."""
    return Edition(next((each for each in reversed(VERSIONS) if reaches(version.removeprefix("v"), each)), OLDEST))


def declared(pack: bytes, member: str) -> str | None:
    """The string that a pack gives a member of its root, such as `specVersion`. A broken pack may give none."""
    root: Value = None
    with suppress(carrier.CarrierError):
        root = carrier.read(pack, DEFAULT_LIMITS)
    value = root.get(member) if isinstance(root, dict) else None
    return value if isinstance(value, str) else None
