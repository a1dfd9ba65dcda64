"""The collectors of typed events (§5.5)."""

from typing import Any, get_args

from msgspec import UNSET

from conformkit.drivers.openarmature import tables
from conformkit.drivers.openarmature.parts.metadata import is_mutable
from conformkit.drivers.openarmature.plain import describe_event
from conformkit.drivers.openarmature.stage import Part, Stage
from conformkit.suites.openarmature.channels.outcomes import MetadataRead
from conformkit.suites.openarmature.inputs.collectors import Collector, EventType


@tables.part
class Collectors(Part):
    reads = ("typed_observers",)

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self._declared = _declared(stage)

    async def before_step(self) -> None:
        self.stage.record |= {"collected_events": {each.name: [] for each in self._declared}, "metadata_snapshots": []}

    def invoke_options(self, options: dict[str, Any]) -> None:
        options["observers"] += map(self._receiver, self._declared)

    def _receiver(self, collector: Collector) -> Any:
        kept = self.stage.record["collected_events"][collector.name]
        wanted = {collector.filter_event_type} if collector.filter_event_type else set(get_args(EventType))

        async def receive(event: Any) -> None:
            # By ancestry, as an observer's `isinstance` filter would see it.
            if wanted.intersection(kind.__name__ for kind in type(event).__mro__):
                kept.append(self.stage.counted(describe_event(event, self.api)))
                self._note_snapshot(event)

        return receive

    def _note_snapshot(self, event: Any) -> None:
        if (snapshot := getattr(event, "caller_invocation_metadata", None)) is not None:
            read: MetadataRead = {
                "node": event.node_name,
                "attempt_index": event.attempt_index,
                "value": dict(snapshot),
                "mutable": is_mutable(snapshot),
            }
            self.stage.note("metadata_snapshots", read)


def caller_metadata_option(stage: Stage) -> dict[str, bool]:
    """The opt-in's mechanism is left to each language (graph-engine §6). Here it is a setting of the provider.

    A case that does not write it gets the implementation's default.
    """
    wishes = {collector.include_caller_metadata for collector in _declared(stage)}
    if True in wishes and len(wishes) > 1:
        stage.api.unsupported("way to give caller metadata to only some observers")
    return {"populate_caller_metadata": True in wishes} if wishes - {UNSET} else {}


def _declared(stage: Stage) -> list[Collector]:
    return stage.setup.get("typed_observers", list[Collector]) or []
