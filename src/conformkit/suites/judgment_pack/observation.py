"""What a driver answers."""

from typing import Any, Literal, TypeAlias, TypeVar

import msgspec
from msgspec import UNSET, Struct, UnsetType, field

from conformkit.runner.driver import DriverError, Json
from conformkit.runner.results import Category

Layer: TypeAlias = Literal["carrier", "structural", "semantic"]
Result: TypeAlias = Literal["valid", "invalid", "unsupported"]

PROFILE_UNSUPPORTED = "profile-unsupported"


class _Strict(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    pass


class Diagnostic(_Strict, frozen=True):
    """One fault of a document. The refusal of a profile names that `profile`, and need have no `path` (§4.1)."""

    code: str
    path: str = ""
    message: str = ""
    profile: str | None = None


class RuleName(_Strict, frozen=True):
    id: str
    outcome: str


class Advisory(_Strict, frozen=True, rename="camel"):
    """Two rules that can be true together (§3.3.1), in the form of a manifest's `expectedAdvisories`."""

    code: str
    certainty: Literal["exact", "not-excluded"]
    path: str
    rules: tuple[RuleName, RuleName]
    severity: dict[str, str] | None = None
    overlap: dict[str, Any] | None = None
    witness_facts: Any = None
    effect: str | None = None
    suggested_rewrite: dict[str, Any] | None = None


class Validated(_Strict, frozen=True):
    """The answer to `validate`. `layer` is the last one that was checked.

    `advisories` is left out by a validator that does not make the recommended check of §3.3.1.
    """

    result: Result
    layer: Layer
    diagnostics: tuple[Diagnostic, ...] = ()
    advisories: tuple[Advisory, ...] | None = None


class Refusal(_Strict, frozen=True):
    """An evaluation error. §8.4 requires the class, and nothing else."""

    error_class: str = field(name="class")
    phase: str | None = None
    message: str = ""


class Evaluated(_Strict, frozen=True):
    """The answer to `evaluate`. Pass the disposition on as the implementation gave it, however wrong."""

    disposition: Any | UnsetType = UNSET
    error: Refusal | None = None

    def __post_init__(self) -> None:
        if self.disposition is UNSET and self.error is None:
            raise ValueError("it has neither `disposition` nor `error`")


Observation: TypeAlias = Validated | Evaluated
_Observed = TypeVar("_Observed", Validated, Evaluated)


def read(data: Json, kind: type[_Observed]) -> _Observed:
    try:
        return msgspec.convert(data, kind)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise DriverError(Category.DRIVER_PROTOCOL, f"the answer is not a Judgment Pack Observation: {error}") from None
