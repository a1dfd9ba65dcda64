"""The versions of Core that the engine reads, their ceiling profiles, and which of them a caller accepts."""

from collections.abc import Collection, Mapping

from msgspec import Struct
from msgspec.structs import replace

from conformkit.jps.values import Value


class Version(Struct, frozen=True):
    """What sets one version's rules apart from the others'. A pack names its version by the exact `selector` (§11)."""

    selector: str
    pairs_surrogates: bool = False
    """An unpaired surrogate is not JSON, in the facts and the evidence too (§2.1)."""
    has_profiles: bool = False
    """A pack may declare which ceilings it keeps under (§4.1)."""
    has_routes: bool = False
    """An escalation may have `routes` in place of a `target` (§6.7)."""
    has_value_sets: bool = False
    """A pack may declare sets of values, and an `in` condition may refer to one (§6.9)."""
    has_annotations: bool = False
    """The extension `org.judgmentpack.annotations` is defined (§9.2)."""
    counts_extensions_in_data: bool = False
    """A member named `extensions` inside an operand or an extension's value can satisfy a required extension (§9.1)."""
    has_draft_codes: bool = False
    """Diagnostics have the codes and pointers of the first document corpus, some of which later ones changed."""


DRAFT = Version("0.2.0-draft", has_draft_codes=True)
_V3 = Version("0.3.0", pairs_surrogates=True, has_profiles=True, has_routes=True, counts_extensions_in_data=True)
_V5 = replace(_V3, selector="0.5.0", has_value_sets=True, has_annotations=True, counts_extensions_in_data=False)
_V6 = replace(_V5, selector="0.6.0")

VERSIONS = {version.selector: version for version in (DRAFT, _V3, _V5, _V6)}

SPEC_VERSIONS = tuple(VERSIONS)
"""Every selector that the engine knows, oldest first."""

SPEC_VERSION = DRAFT.selector
"""The oldest selector. It stays as it is, so that a program which writes it into packs keeps their rules."""


class Ceilings(Struct, frozen=True, kw_only=True):
    """The most of each thing that a pack may hold under one profile (§4.1). Lengths are in code points."""

    routes: int
    annotation_keys: int
    annotation_strings: int
    key_length: int
    string_length: int
    value_sets: int
    entries: int


CEILINGS = {
    "base": Ceilings(
        routes=8,
        annotation_keys=16,
        annotation_strings=16,
        key_length=64,
        string_length=256,
        value_sets=64,
        entries=512,
    ),
    "extended": Ceilings(
        routes=16,
        annotation_keys=32,
        annotation_strings=32,
        key_length=128,
        string_length=512,
        value_sets=128,
        entries=1024,
    ),
}

PROFILES = tuple(CEILINGS)


class Reader(Struct, frozen=True):
    """The versions and the profiles under which a caller admits packs, each in the engine's own order."""

    selectors: tuple[str, ...] = SPEC_VERSIONS
    profiles: tuple[str, ...] = PROFILES

    def version_for(self, selector: Value) -> Version:
        """The rules to hold a pack to. If its selector is refused, its other faults are sought by the newest."""
        return VERSIONS[selector if selector in self.selectors else self.selectors[-1]]


FULL_READER = Reader()


def reader_of(supported_versions: Collection[str], supported_profiles: Collection[str]) -> Reader:
    """Check what a caller says it supports. Raises `ValueError` for an unknown name, or for no version at all."""
    if supported_versions is SPEC_VERSIONS and supported_profiles is PROFILES:
        return FULL_READER
    if not supported_versions:
        raise ValueError("`supported_versions` needs at least one version")
    return Reader(
        _chosen("supported_versions", supported_versions, VERSIONS),
        _chosen("supported_profiles", supported_profiles, CEILINGS),
    )


def _chosen(argument: str, names: Collection[str], known: Mapping[str, object]) -> tuple[str, ...]:
    if isinstance(names, str):
        raise TypeError(f"`{argument}` takes a collection of names, not one string")
    if any(name not in known for name in names):
        raise ValueError(f"`{argument}` takes some of {', '.join(known)}, not {list(names)}")
    return tuple(name for name in known if name in names)
