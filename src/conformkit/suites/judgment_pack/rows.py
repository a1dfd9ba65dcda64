"""The two kinds of entry in a manifest, and the Scenario and Expectation of each."""

from collections.abc import Callable, Mapping
from typing import Annotated, Any, Literal, TypeAlias

from msgspec import UNSET, Meta, Raw, Struct, UnsetType, field

from conformkit.jps.shapes import mapping, one_of
from conformkit.jps.structure import LOCAL_ID
from conformkit.suites.judgment_pack.judge import ExpectedDisposition, ExpectedDocument, ExpectedError
from conformkit.suites.judgment_pack.observation import Advisory, Diagnostic, Layer, Result
from conformkit.suites.judgment_pack.scenario import Evaluate, Validate

ReadFile: TypeAlias = Callable[[str], bytes]

EVIDENCE_STATES = mapping(LOCAL_ID, one_of("present", "absent", "unknown"))
"""All that the published format lets `evidenceAvailability` be. Other documents need `evidenceText`."""


class _Entry(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, rename="camel"):
    id: Annotated[str, Meta(min_length=1)]
    supported_extensions: tuple[str, ...] = ()
    focus: str = ""
    spec_section: str = ""


class DocumentCase(_Entry, frozen=True, kw_only=True):
    path: str
    layer: Layer
    expected_result: Result
    expected_diagnostic: Diagnostic | None = None
    expected_diagnostics: tuple[Diagnostic, ...] = ()
    expected_advisories: tuple[Advisory, ...] | None = None

    def __post_init__(self) -> None:
        if self.expected_advisories is not None and (self.expected_result, self.layer) != ("valid", "semantic"):
            raise ValueError("`expectedAdvisories` goes only with a document that is valid at the semantic layer")

    @property
    def expects_conformance(self) -> bool:
        return self.expected_result != "invalid" and self.layer == "semantic"

    @property
    def pack_file(self) -> str:
        return self.path

    def scenario(self, read_file: ReadFile) -> Validate:
        return Validate(pack=read_file(self.path), supported_extensions=self.supported_extensions)

    def expectation(self, lines: Mapping[str, int]) -> ExpectedDocument:
        diagnostics = dict.fromkeys(filter(None, (self.expected_diagnostic, *self.expected_diagnostics)))
        return ExpectedDocument(
            result=self.expected_result,
            layer=self.layer,
            diagnostics=tuple(diagnostics),
            advisories=self.expected_advisories,
            lines=lines,
        )


class EvaluationRow(_Entry, frozen=True, kw_only=True):
    """Embedded documents are kept as written, so that no number passes through a float."""

    origin: str = ""
    pack: str | UnsetType = UNSET
    pack_text: str | UnsetType = UNSET
    pack_base64: bytes | UnsetType = UNSET
    facts: Raw = field(default_factory=Raw)
    facts_text: str | UnsetType = UNSET
    facts_base64: bytes | UnsetType = UNSET
    evidence_availability: Raw = field(default_factory=Raw)
    evidence_text: str | UnsetType = UNSET
    evidence_base64: bytes | UnsetType = UNSET
    work_budget: Annotated[int, Meta(ge=1)] | UnsetType = UNSET
    expected_disposition: dict[str, Any] | UnsetType = UNSET
    expected_error_class: str | UnsetType = UNSET
    expected_error_phase: Literal["preflight", "evaluation"] | UnsetType = UNSET

    def __post_init__(self) -> None:
        if (self.expected_disposition is UNSET) == (self.expected_error_class is UNSET):
            raise ValueError("a row needs exactly one of `expectedDisposition` and `expectedErrorClass`")
        if self.expected_error_phase is not UNSET and self.expected_error_class is UNSET:
            raise ValueError("`expectedErrorPhase` goes only with `expectedErrorClass`")
        if len(_given(self.pack, self.pack_text, self.pack_base64)) != 1:
            raise ValueError("a row needs exactly one of `pack`, `packText` and `packBase64`")
        if len(self._facts()) != 1:
            raise ValueError("a row needs exactly one of `facts`, `factsText` and `factsBase64`")
        if len(self._evidence()) > 1:
            raise ValueError("a row takes at most one of `evidenceAvailability`, `evidenceText` and `evidenceBase64`")

    @property
    def expects_conformance(self) -> bool:
        return self.expected_error_class != "pack-not-conformant"

    @property
    def pack_file(self) -> str | None:
        return None if self.pack is UNSET else self.pack

    def scenario(self, read_file: ReadFile) -> Evaluate:
        return Evaluate(
            pack=_given(self.pack_text, self.pack_base64)[0] if self.pack is UNSET else read_file(self.pack),
            facts=self._facts()[0],
            evidence=next(iter(self._evidence()), None),
            supported_extensions=self.supported_extensions,
            work_budget=self.work_budget or None,
        )

    def expectation(self, lines: Mapping[str, int]) -> ExpectedDisposition | ExpectedError:
        if self.expected_disposition is not UNSET:
            return ExpectedDisposition(disposition=self.expected_disposition, lines=lines)
        phase = self.expected_error_phase or None
        return ExpectedError(error_class=self.expected_error_class or "", phase=phase, lines=lines)

    def _facts(self) -> list[bytes]:
        return _given(bytes(self.facts) or UNSET, self.facts_text, self.facts_base64)

    def _evidence(self) -> list[bytes]:
        return _given(bytes(self.evidence_availability) or UNSET, self.evidence_text, self.evidence_base64)


def _given(*forms: str | bytes | UnsetType) -> list[bytes]:
    return [form.encode() if isinstance(form, str) else form for form in forms if form is not UNSET]
