"""What the collectors of typed events kept."""

from conformkit.suites.openarmature.channels.observers import Event
from conformkit.suites.openarmature.channels.outcomes import MetadataRead
from conformkit.suites.openarmature.observation import Channel

CHANNELS = [
    Channel(
        "collected_events",
        dict[str, list[Event]],
        "The events that each of `typed_observers` kept, in arrival order. A null field is written, not left out.",
    ),
    Channel("metadata_snapshots", list[MetadataRead], "Each `caller_invocation_metadata` that a collector was given."),
]
