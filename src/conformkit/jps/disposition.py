"""The portable disposition (§8.3)."""

from enum import StrEnum
from typing import Any, Literal

import msgspec
from msgspec import Struct


class Kind(StrEnum):
    OUTCOME = "outcome"
    NOT_APPLICABLE = "not-applicable"
    UNRESOLVED = "unresolved"


class Reason(StrEnum):
    NOT_APPLICABLE = "not-applicable"
    MISSING_REQUIRED_EVIDENCE = "missing-required-evidence"
    UNKNOWN = "unknown"
    CONFLICT = "conflict"
    NO_MATCH = "no-match"
    EXCEPTION_ESCALATION = "exception-escalation"


class Handoff(Struct, frozen=True, omit_defaults=True, rename="camel"):
    state: Literal["none", "requested"]
    triggered_by: tuple[Reason, ...] = ()


class Disposition(Struct, frozen=True, kw_only=True, omit_defaults=True, rename="camel"):
    """The result of an evaluation. `reasons` and `handoff.triggered_by` are sorted."""

    kind: Kind
    outcome_id: str | None = None
    reasons: tuple[Reason, ...]
    handoff: Handoff

    def canonical(self) -> bytes:
        """The RFC 8785 form. With no numbers and only ASCII, that is compact JSON with sorted members."""
        return msgspec.json.encode(self, order="sorted")

    def as_json(self) -> dict[str, Any]:
        """Plain JSON data, with the spec's member names."""
        return msgspec.json.decode(self.canonical(), type=dict)
