"""The invocation, as seen from a node, middleware, an observer or a provider that one of them calls."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from types import MappingProxyType

from conformkit.armature._metadata import admit_metadata
from conformkit.armature._place import ATTEMPT_INDEX, METADATA, PLACE, Identity
from conformkit.armature.events import AttributeValue, Event, MetadataAugmentationEvent
from conformkit.armature.versions import followed

__all__ = [
    "CallSite",
    "Identity",
    "current_attempt_index",
    "current_correlation_id",
    "current_invocation_id",
    "current_session_id",
    "get_invocation_metadata",
    "observed_call_site",
    "set_invocation_metadata",
]


@dataclass(frozen=True, slots=True)
class CallSite:
    """A moment in an observed invocation. It can be kept, to report work that ends after the node or the invocation.

    if site := observed_call_site():
        site.dispatch(CacheMissEvent(**site.identity, key=key))
    """

    identity: Identity
    dispatch: Callable[[Event], None]


def observed_call_site() -> CallSite | None:
    """Where the caller is, or None when no observer would receive an event from here."""
    place = PLACE.get()
    if place is None or not place.lineage.audience:
        return None
    return CallSite(place.identity(), place.lineage.audience.send)


def current_invocation_id() -> str | None:
    """The invocation's id, or None outside an invocation."""
    return place.lineage.invocation_id if (place := PLACE.get()) else None


def current_correlation_id() -> str | None:
    """The id that joins the invocation's records across back ends and resumes (observability §3.1)."""
    return place.lineage.correlation_id if (place := PLACE.get()) else None


def current_session_id() -> str | None:
    """The session that the invocation is bound to, if any (sessions §3)."""
    return place.lineage.session_id if (place := PLACE.get()) else None


def current_attempt_index() -> int:
    """The count of the innermost retry around the caller, from 0."""
    return ATTEMPT_INDEX.get()


def get_invocation_metadata() -> Mapping[str, AttributeValue]:
    """A read-only snapshot of the metadata in scope. Empty outside an invocation (observability §3.4)."""
    return METADATA.get()


def set_invocation_metadata(**entries: AttributeValue) -> None:
    """Add to the metadata of the current attempt, instance or branch. Does nothing outside an invocation.

    Raises `ValueError` for a reserved key, or a value that cannot be an attribute.
    """
    place = PLACE.get()
    added = admit_metadata(entries, place.lineage.spec if place else followed())
    if not added or place is None:
        return
    METADATA.set(MappingProxyType({**METADATA.get(), **added}))
    if site := observed_call_site():
        site.dispatch(MetadataAugmentationEvent(**site.identity, entries=added))
