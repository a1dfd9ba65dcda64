"""The portable disposition (§8.3)."""

from enum import StrEnum
from typing import Any, Literal

import msgspec
from msgspec import Struct

from conformkit.jps.document import TargetKind


class Kind(StrEnum):
    """Whether an evaluation reached an outcome and, if not, whether the pack applied at all."""

    OUTCOME = "outcome"
    NOT_APPLICABLE = "not-applicable"
    UNRESOLVED = "unresolved"


class Reason(StrEnum):
    """Why an evaluation reached no outcome."""

    NOT_APPLICABLE = "not-applicable"
    MISSING_REQUIRED_EVIDENCE = "missing-required-evidence"
    UNKNOWN = "unknown"
    CONFLICT = "conflict"
    NO_MATCH = "no-match"
    EXCEPTION_ESCALATION = "exception-escalation"


class Target(Struct, frozen=True):
    """Who takes a handoff. `name` is for display, and is no address (§6.7)."""

    kind: TargetKind
    name: str


class Handoff(Struct, frozen=True, omit_defaults=True, rename="camel"):
    """Whether the pack asks for someone to take the case over, and for which reasons (§8.1).

    `routes` holds the targets that were selected, and is None for a pack without routes. §8.3 keeps such a pack's one
    target out of the disposition: `Pack.handoff_targets` gives it.
    """

    state: Literal["none", "requested"]
    triggered_by: tuple[Reason, ...] = ()
    routes: tuple[Target, ...] | None = None


class Disposition(Struct, frozen=True, kw_only=True, omit_defaults=True, rename="camel"):
    """The result of an evaluation. `reasons` and `handoff.triggered_by` are sorted."""

    kind: Kind
    outcome_id: str | None = None
    reasons: tuple[Reason, ...]
    handoff: Handoff

    def canonical(self) -> bytes:
        """The RFC 8785 form. With no numbers, and member names in ASCII, that is compact JSON with sorted members."""
        return msgspec.json.encode(self, order="sorted")

    def as_json(self) -> dict[str, Any]:
        """Plain JSON data, with the spec's member names."""
        return msgspec.json.decode(self.canonical(), type=dict)
