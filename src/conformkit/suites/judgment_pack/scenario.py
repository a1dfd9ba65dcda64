"""What a driver is asked to do. Documents are raw bytes (base64 in JSON), so that broken ones arrive broken."""

from typing import TypeAlias

from msgspec import Struct

SPEC = "judgment-pack"

VERSIONS = ("0.2.0-draft", "0.3.0", "0.5.0", "0.6.0")
"""The selectors that have an Edition. They are the engine's, which a command that needs no pack does not import."""
OLDEST, NEWEST = VERSIONS[0], VERSIONS[-1]

VALIDATE = "jps-validate"
EVALUATE = "jps-evaluate"
WORK_BUDGET = "jps-work-budget"


class _Task(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True, tag_field="task"):
    pack: bytes
    supported_extensions: tuple[str, ...]
    spec_version: str | None = None
    """The one version of Core to admit. It is left out for 0.2.0-draft."""

    @property
    def version(self) -> str:
        return self.spec_version or OLDEST


class Validate(_Task, frozen=True, kw_only=True, tag="validate"):
    """Check the pack's document conformance (§3.1 to §3.3)."""

    @property
    def needs(self) -> frozenset[str]:
        return frozenset({VALIDATE})


class Evaluate(_Task, frozen=True, kw_only=True, tag="evaluate"):
    """Evaluate the pack (§8). Without `evidence`, supply no such document. `work_budget` replaces the work limit."""

    facts: bytes
    evidence: bytes | None = None
    work_budget: int | None = None

    @property
    def needs(self) -> frozenset[str]:
        return frozenset({EVALUATE} if self.work_budget is None else {EVALUATE, WORK_BUDGET})


Scenario: TypeAlias = Validate | Evaluate
