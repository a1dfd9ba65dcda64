"""Document conformance: the three layers, each checked only once the one before it holds."""

import re
from collections.abc import Collection, Iterable
from itertools import islice
from typing import Literal

from msgspec import Struct

from conformkit.jps import carrier, locations, semantics, structure
from conformkit.jps.diagnostics import MOST_FAULTS, Diagnostic, Fault, Layer
from conformkit.jps.limits import DEFAULT_LIMITS, Limits
from conformkit.jps.pointers import to_pointer
from conformkit.jps.values import Value
from conformkit.jps.versions import FULL_READER, PROFILES, SPEC_VERSIONS, Reader, reader_of

PROFILE_UNSUPPORTED = "profile-unsupported"

_WRITTEN_SELECTOR = re.compile(r'"specVersion"\s*:\s*"([^"]*)"').search


class Validation(Struct, frozen=True):
    """What `validate` found. It is true when the pack is valid, and `layer` is the last one that was checked.

    A pack is `unsupported` when it requires an extension (§9) or declares a profile (§4.1) that the caller lacks.
    """

    result: Literal["valid", "invalid", "unsupported"]
    layer: Layer
    diagnostics: tuple[Diagnostic, ...] = ()

    @property
    def valid(self) -> bool:
        return self.result == "valid"

    def __bool__(self) -> bool:
        return self.valid


class _UnsupportedProfile(Diagnostic, frozen=True, kw_only=True):
    """§4.1 has this one diagnostic name the profile in a member of its own."""

    profile: str


_VALID = Validation("valid", Layer.SEMANTIC)


def validate(
    pack: object,
    *,
    supported_extensions: Collection[str] = (),
    supported_versions: Collection[str] = SPEC_VERSIONS,
    supported_profiles: Collection[str] = PROFILES,
    limits: Limits = DEFAULT_LIMITS,
) -> Validation:
    """Check a pack by the rules of the version that it declares, and report its first 100 faults.

    The pack is JSON text (`str` or bytes) or parsed data. One of a version outside `supported_versions` is invalid.
    """
    document, validation = read_pack(pack, limits, reader_of(supported_versions, supported_profiles))
    if not validation.valid:
        return validation
    if faults := semantics.unsupported_extensions(semantics.required_extensions(document), supported_extensions):
        return Validation("unsupported", Layer.SEMANTIC, locate(faults, pack))
    return validation


def read_pack(pack: object, limits: Limits, reader: Reader = FULL_READER) -> tuple[Value, Validation]:
    """The pack's value, which is None if the carrier refuses it, and whether it conforms."""
    try:
        document = carrier.read(pack, limits)
    except carrier.CarrierError as error:
        version = reader.version_for(_selector_in_text(pack) if error.code == carrier.DUPLICATE_MEMBER else None)
        return None, Validation("invalid", Layer.CARRIER, (error.diagnostic_under(version),))
    root = document if type(document) is dict else {}
    version = reader.version_for(root.get("specVersion"))
    if version.pairs_surrogates and (diagnostic := carrier.lone_surrogate(pack, document)):
        return None, Validation("invalid", Layer.CARRIER, (diagnostic,))
    if version.has_profiles and (profile := root.get("profile", "base")) in PROFILES and profile not in reader.profiles:
        message = f'the profile "{profile}" is not supported'
        refusal = _UnsupportedProfile(PROFILE_UNSUPPORTED, "/profile", message, profile=profile)
        return document, Validation("unsupported", Layer.STRUCTURAL, (refusal,))
    if faults := structure.check(document, reader):
        return document, Validation("invalid", Layer.STRUCTURAL, locate(faults, pack))
    if diagnostics := locate(semantics.check(document, version), pack):
        return document, Validation("invalid", Layer.SEMANTIC, diagnostics)
    return document, _VALID


def _selector_in_text(pack: object) -> str | None:
    """A text with a repeated member has no value to ask, yet its version says how to point at the fault."""
    match = _WRITTEN_SELECTOR(carrier.decode(pack)) if isinstance(pack, carrier.TEXT) else None
    return match[1] if match else None


def locate(faults: Iterable[Fault], source: object) -> tuple[Diagnostic, ...]:
    """Give each fault its pointer and, if the source is text, its line."""
    if not (first := list(islice(faults, MOST_FAULTS))):
        return ()
    paths = [fault.path for fault in first]
    lines = locations.lines(carrier.decode(source), paths) if isinstance(source, carrier.TEXT) else {}
    return tuple(Diagnostic(each.code, to_pointer(each.path), each.message, lines.get(each.path)) for each in first)
