"""Document conformance: the three layers, each checked only once the one before it holds."""

from collections.abc import Collection, Iterable
from itertools import islice
from typing import Literal

from msgspec import Struct

from conformkit.jps import carrier, locations, semantics, structure
from conformkit.jps.copying import copy_usual
from conformkit.jps.diagnostics import MOST_FAULTS, Diagnostic, Fault, Layer
from conformkit.jps.limits import DEFAULT_LIMITS, Limits
from conformkit.jps.pointers import to_pointer
from conformkit.jps.values import Value


class Validation(Struct, frozen=True):
    """`layer` is the last one that was checked. An `unsupported` pack is sound, but requires an extension (§9)."""

    result: Literal["valid", "invalid", "unsupported"]
    layer: Layer
    diagnostics: tuple[Diagnostic, ...] = ()

    @property
    def valid(self) -> bool:
        return self.result == "valid"

    def __bool__(self) -> bool:
        return self.valid


_VALID = Validation("valid", Layer.SEMANTIC)


def validate(
    pack: object, *, supported_extensions: Collection[str] = (), limits: Limits = DEFAULT_LIMITS
) -> Validation:
    """Check a pack, given as JSON text (`str` or bytes) or as parsed data. The first 100 faults are reported."""
    document, validation = read_pack(pack, limits)
    if not validation.valid:
        return validation
    if faults := semantics.unsupported_extensions(semantics.required_extensions(document), supported_extensions):
        return Validation("unsupported", Layer.SEMANTIC, locate(faults, pack))
    return validation


def read_pack(pack: object, limits: Limits) -> tuple[Value, Validation]:
    document = copy_usual(pack, limits)
    if document is None or structure.check(document):  # Only the carrier's own reading may refuse a pack.
        try:
            document = carrier.read(pack, limits)
        except carrier.CarrierError as error:
            return None, Validation("invalid", Layer.CARRIER, (error.diagnostic,))
        if faults := structure.check(document):
            return document, Validation("invalid", Layer.STRUCTURAL, locate(faults, pack))
    if diagnostics := locate(semantics.check(document), pack):
        return document, Validation("invalid", Layer.SEMANTIC, diagnostics)
    return document, _VALID


def locate(faults: Iterable[Fault], source: object) -> tuple[Diagnostic, ...]:
    """Give each fault its pointer and, if the source is text, its line."""
    if not (first := list(islice(faults, MOST_FAULTS))):
        return ()
    paths = [fault.path for fault in first]
    lines = locations.lines(carrier.decode(source), paths) if isinstance(source, carrier.TEXT) else {}
    return tuple(Diagnostic(each.code, to_pointer(each.path), each.message, lines.get(each.path)) for each in first)
