"""What became of a case."""

from enum import StrEnum
from typing import Any

from msgspec import UNSET, Struct, UnsetType

MUST_BE_ABSENT = "it must be absent"


class Verdict(StrEnum):
    """What became of a case. Only `passed` says that the implementation conforms."""

    PASSED = "passed"
    FAILED = "failed"
    UNCHECKED = "unchecked"
    UNSUPPORTED = "unsupported"
    ERROR = "error"
    INAPPLICABLE = "inapplicable"

    @property
    def is_against(self) -> bool:
        """Whether it fails a run. A case that does not apply is no pass, but is not held against the driver."""
        return self not in (Verdict.PASSED, Verdict.INAPPLICABLE)


class Category(StrEnum):
    """How a fixture or a driver broke. The first four are those of conformance-adapter §9."""

    DIRECTIVE_UNKNOWN = "fixture_directive_unknown"
    SCHEMA_INVALID = "fixture_schema_invalid"
    VERSION_UNSUPPORTED = "fixture_version_unsupported"
    PRIMITIVE_MISSING = "harness_primitive_missing"
    DRIVER_CRASHED = "driver_crashed"
    DRIVER_TIMEOUT = "driver_timeout"
    DRIVER_PROTOCOL = "driver_protocol"
    INTERRUPTED = "run_interrupted"
    INTERNAL = "internal_error"


class CaseError(Struct, frozen=True):
    category: Category
    message: str


class Failure(Struct, frozen=True):
    """One assertion that did not hold. `observed` is unset when nothing was there, which differs from null."""

    path: str
    line: int
    expected: Any
    observed: Any | UnsetType = UNSET
    message: str = ""

    @property
    def forbids(self) -> bool:
        """Whether `expected` is not the value that was due, but a key, an item or a text that must not be in it."""
        return self.message == MUST_BE_ABSENT


class Unchecked(Struct, frozen=True):
    """One assertion that no check looked at."""

    path: str
    line: int
    message: str


class Judgment(Struct, frozen=True):
    """What a judge makes of one Observation. Remarks are shown, and never change the verdict.

    `breaches` are the laws that it breaks. They do not count until the judgment is `enforced`.
    """

    failures: tuple[Failure, ...] = ()
    unchecked: tuple[Unchecked, ...] = ()
    remarks: tuple[str, ...] = ()
    breaches: tuple[Failure, ...] = ()

    def enforced(self, *, laws: bool) -> "Judgment":
        """With each breach as a failure if the case is held to the laws, and otherwise as a remark."""
        if laws:
            return Judgment(self.failures + self.breaches, self.unchecked, self.remarks)
        remarks = (f"{each.path} is broken, which fails under --thorough: {each.observed}" for each in self.breaches)
        return Judgment(self.failures, self.unchecked, (*self.remarks, *remarks))

    @property
    def verdict(self) -> Verdict:
        if self.failures:
            return Verdict.FAILED
        return Verdict.UNCHECKED if self.unchecked else Verdict.PASSED


class Result(Struct, frozen=True, kw_only=True):
    """One case's entry in a report.

    `unsupported` says what the driver lacks, and `lacks` names the capabilities or features among that.
    `inapplicable` says which drivers the case is for. `known` is the reason under which a known-failures file excuses
    the case.
    """

    id: str
    file: str
    line: int
    verdict: Verdict
    spec: str = ""
    spec_version: str = ""
    group: str = ""
    errata: tuple[str, ...] = ()
    error: CaseError | None = None
    failures: tuple[Failure, ...] = ()
    unchecked: tuple[Unchecked, ...] = ()
    remarks: tuple[str, ...] = ()
    unsupported: str | None = None
    lacks: tuple[str, ...] = ()
    inapplicable: str | None = None
    known: str | None = None
    seconds: float = 0.0

    @property
    def acceptable(self) -> bool:
        return not self.verdict.is_against or self.known is not None

    @property
    def was_interrupted(self) -> bool:
        return self.error is not None and self.error.category is Category.INTERRUPTED

    @property
    def symptom(self) -> "Symptom":
        paths = {failure.path for failure in self.failures} | {gap.path for gap in self.unchecked}
        return Symptom(self.verdict, self.error.category if self.error else None, frozenset(paths))


class Symptom(Struct, frozen=True):
    """The way in which a case did not pass. Observed values are left out, since ids and times change with each run."""

    verdict: Verdict
    category: Category | None
    assertions: frozenset[str]

    def __str__(self) -> str:
        details = [*([self.category] if self.category else []), *sorted(self.assertions)]
        return f"{self.verdict} ({', '.join(details)})" if details else self.verdict.value
