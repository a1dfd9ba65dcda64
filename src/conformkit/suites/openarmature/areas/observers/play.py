"""Playing a case's observers and collectors (§5.5, §6.1), and draining them from inside a node."""

import asyncio
from collections import defaultdict
from typing import Any, get_args

from msgspec import UNSET

from conformkit.suites.openarmature.areas.graphs.channels import MetadataRead
from conformkit.suites.openarmature.areas.metadata.play import is_mutable
from conformkit.suites.openarmature.areas.observers.channels import Event, NodeDrain
from conformkit.suites.openarmature.areas.observers.directives import (
    Collector,
    DrainEventsFor,
    EventType,
    Observer,
    Pace,
)
from conformkit.suites.openarmature.areas.telemetry.play import Telemetry
from conformkit.suites.openarmature.fixture.problems import did_you_mean
from conformkit.suites.openarmature.player.invoking import timed_drain
from conformkit.suites.openarmature.player.plain import describe_event
from conformkit.suites.openarmature.player.stage import (
    Action,
    GraphSite,
    Handler,
    NodeCall,
    NodeSite,
    Part,
    Repertoire,
    Stage,
)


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


class Observers(Part):
    reads = ("observers",)

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        declared = stage.setup.get("observers", list[Observer]) or []
        self._declared = {each.name: each for each in declared if each.behavior != "otel"}
        self._unattached = {each.name: each for each in self._declared.values() if each.attach == "graph"}
        self._buckets: dict[tuple[str, str | None], list[Event]] = defaultdict(list)
        self._parents: set[tuple[str, ...]] = set()
        if any(each.behavior == "otel" or each.enable_metrics is not None for each in declared):
            stage.part(Telemetry).wants_metrics = any(each.enable_metrics for each in declared)

    def configure(self, builder: Any, site: GraphSite) -> None:
        if site.parent:
            self._parents.add(site.parent.path)

    def attach(self, graph: Any, site: GraphSite) -> None:
        for observer in (each for each in self._declared.values() if each.attach == "graph"):
            node = None if self._is_target(observer.target, site) else observer.target
            if node is None or _is_plain_node(node, site):
                graph.attach_observer(self._receiver(observer, node), phases=observer.phases)
                self._unattached.pop(observer.name, None)
        if site.outermost:
            self.stage.setup_record["empty_phases_refused"] = _refuses_empty_phases(graph)
            for observer in self._unattached.values():
                self.stage.refuse(f"`{observer.name}` targets `{observer.target}`, which is no subgraph or node.")

    async def before_step(self) -> None:
        self.stage.record |= {"observer_events": {name: [] for name in self._declared}, "deliveries": []}

    def invoke_options(self, options: dict[str, Any]) -> None:
        for observer in (each for each in self._declared.values() if each.attach == "invocation"):
            receiver = self._receiver(observer)
            if observer.phases is not None:
                receiver = self.api.graph.SubscribedObserver(receiver, frozenset(observer.phases))
            options["observers"].append(receiver)

    def accumulated(self, name: str, invocation_id: str | None) -> list[Event]:
        if name not in self._declared:
            self.stage.refuse(f"No observer is named `{name}`.{did_you_mean(name, self._declared)}")
        return list(self._buckets[name, invocation_id])

    def _is_target(self, target: str, site: GraphSite) -> bool:
        if site.outermost:
            return target == "outer"
        return target in (site.name, site.path[-1]) or (target == "inner" and site.path not in self._parents)

    def _receiver(self, observer: Observer, node: str | None = None) -> Any:
        async def receive(event: Any) -> None:
            described = self.stage.counted(describe_event(event, self.api))
            if described["type"] != "NodeEvent" or node not in (None, described["node_name"]):
                return
            self.stage.record.setdefault("deliveries", []).append({"observer": observer.name, **described})
            if pause := self._pause(observer):
                await asyncio.sleep(pause / 1000)
            if observer.behavior == "raise":
                raise RuntimeError(f"the observer {observer.name} raises on every event")
            self.stage.record.setdefault("observer_events", {}).setdefault(observer.name, []).append(described)
            invocation_id = described.get("invocation_id", self.stage.record.get("invocation_id"))
            self._buckets[observer.name, invocation_id].append(described)

        return receive

    def _pause(self, observer: Observer) -> float:
        pace = observer.sleep_ms_per_event
        if isinstance(pace, Pace):
            return pace.subsequent_invocations if self.stage.index else pace.first_invocation
        return pace


def _is_plain_node(name: str, site: GraphSite) -> bool:
    """A node that dispatches is observed through its subgraphs, and `outer` and `inner` name graphs."""
    directives = site.args.values.get("nodes", {}).get(name)
    if directives is None or name in ("outer", "inner"):
        return False
    return site.plays.composites.keys().isdisjoint(each["name"] for each in directives)


def _refuses_empty_phases(graph: Any) -> bool:
    async def ignore(event: Any) -> None:
        pass

    try:
        graph.attach_observer(ignore, phases=()).remove()
    except Exception:
        return True
    return False


def _drain_events_for(written: DrainEventsFor, site: NodeSite) -> Action:
    stage = site.stage

    async def act(call: NodeCall) -> None:
        graph: Any = stage.graph
        invocation_id = stage.api.context.current_invocation_id()
        draining = graph.drain_events_for(invocation_id, timeout=written.timeout_seconds)
        drained: NodeDrain = {"summary": await timed_drain(draining)}
        if name := written.snapshot_observer:
            drained["snapshots"] = {name: stage.part(Observers).accumulated(name, invocation_id)}
        stage.record.setdefault("node_drains", {})[site.name] = drained

    return act


PLAY = Repertoire(
    parts=(
        Collectors,
        Observers,
    ),
    actions={"invoke_drain_events_for": Handler(_drain_events_for)},
)
