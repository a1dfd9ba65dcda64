"""The input preflight (§8.2): one function for each input, which refuses it with its error class."""

from collections.abc import Collection, Iterator, Mapping, Sequence, Set
from itertools import chain
from typing import cast

from conformkit.jps import carrier, semantics
from conformkit.jps.conditions import PRESENCE
from conformkit.jps.diagnostics import Diagnostic, Fault, suggestion
from conformkit.jps.document import PackDocument
from conformkit.jps.errors import Document, ErrorClass, EvaluationError
from conformkit.jps.limits import Limits
from conformkit.jps.validation import locate, read_pack
from conformkit.jps.values import Value, describe
from conformkit.jps.versions import DRAFT, FULL_READER, Reader, Version


def admit_pack(pack: object, limits: Limits, reader: Reader = FULL_READER) -> PackDocument:
    """The pack as it is written, if it conforms and the reader supports its version and profile."""
    document, validation = read_pack(pack, limits, reader)
    if validation.valid:
        return cast(PackDocument, document)
    # §10: a limit that is reached while admitting any input, the pack included, is `malformed-input`.
    if validation.diagnostics[0].code == carrier.LIMIT:
        raise _refusal(ErrorClass.MALFORMED_INPUT, "pack", validation.diagnostics)
    raise _refusal(ErrorClass.PACK_NOT_CONFORMANT, "pack", validation.diagnostics)


def admit_document(name: Document, document: object, limits: Limits, version: Version = DRAFT) -> Value:
    """The value of the facts or the evidence, if it is JSON as the pack's version defines that."""
    try:
        value = carrier.read(document, limits)
    except carrier.CarrierError as error:
        raise _refusal(ErrorClass.MALFORMED_INPUT, name, [error.diagnostic_under(version)]) from None
    if version.pairs_surrogates and (diagnostic := carrier.lone_surrogate(document, value)):
        raise _refusal(ErrorClass.MALFORMED_INPUT, name, [diagnostic])
    return value


def admit_evidence(evidence: object, declared: Set[str], limits: Limits, version: Version = DRAFT) -> Mapping[str, str]:
    """The state of each requirement that the evidence names. Omitted evidence names none."""
    if evidence is None:
        return {}
    states: dict[str, str] = admit_document("evidence", evidence, limits, version)
    for fault in (faults := evidence_faults(states, declared)):
        raise _refusal(ErrorClass.MALFORMED_INPUT, "evidence", locate(chain([fault], faults), evidence))
    return states


def evidence_faults(states: Value, declared: Set[str]) -> Iterator[Fault]:
    """Evidence is an object that gives some of the declared requirements one of three states."""
    if type(states) is not dict:
        yield Fault("JPS-EVIDENCE-TYPE", f"expected an object, found {describe(states)}")
        return
    for name, state in states.items():
        if name not in declared:
            message = f"the pack declares no evidence requirement {describe(name)}{suggestion(name, declared)}"
            yield Fault("JPS-EVIDENCE-UNDECLARED", message, (name,))
        elif type(state) is not str or state not in PRESENCE:
            message = f'expected "present", "absent" or "unknown", found {describe(state)}'
            yield Fault("JPS-EVIDENCE-STATE", message, (name,))


def require_extensions(required: tuple[str, ...], supported: Collection[str]) -> None:
    """The last step of the preflight, so that a bad input is reported ahead of a missing extension."""
    if required and (faults := semantics.unsupported_extensions(required, supported)):
        diagnostics = locate(faults, None)
        raise EvaluationError(ErrorClass.UNSUPPORTED_REQUIRED_EXTENSION, faults[0].message, diagnostics)


def _refusal(error_class: ErrorClass, name: Document, diagnostics: Sequence[Diagnostic]) -> EvaluationError:
    more = f", and {len(diagnostics) - 1} more" if len(diagnostics) > 1 else ""
    return EvaluationError(error_class, f"{name}: {diagnostics[0]}{more}", diagnostics, name)
