"""Playing a Plan's observers and collectors, and draining them from inside a node."""

import asyncio
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from operator import setitem
from typing import Any

from conformkit.suites.openarmature.areas.observers.channels import Event, NodeDrain
from conformkit.suites.openarmature.plan.operations import DrainEvents
from conformkit.suites.openarmature.plan.surroundings import Collector, Observer
from conformkit.suites.openarmature.player.invoking import timed_drain
from conformkit.suites.openarmature.player.plain import describe_event, describe_metadata
from conformkit.suites.openarmature.player.stage import Call, Part, Repertoire, Site


class _Collectors(Part):
    async def before_invocation(self, options: dict[str, Any]) -> None:
        for collector in self.plan.collectors:
            options["observers"].append(_subscribed(self._receiver(collector), collector.phases, self.api))

    def _receiver(self, collector: Collector) -> Any:
        kept = self.stage.record.setdefault("collected_events", {}).setdefault(collector.name, [])

        async def receive(event: Any) -> None:
            # By ancestry, as an observer's `isinstance` filter would see it.
            if any(kind.__name__ in collector.types for kind in type(event).__mro__):
                kept.append(self.stage.counted(describe_event(event, self.api)))
                if (snapshot := getattr(event, "caller_invocation_metadata", None)) is not None:
                    place = {"node": event.node_name, "attempt_index": event.attempt_index}
                    self.stage.note("metadata_snapshots", place | describe_metadata(snapshot))

        return receive


class _Observers(Part):
    async def start(self) -> None:
        self._declared = {each.name: each for each in self.plan.observers}
        self.kept: dict[tuple[str, str | None], list[Event]] = defaultdict(list)
        self._handles: dict[str, Any] = {}

    def attach(self, graph: Any, site: Site) -> None:
        for each in site.graph.observers:
            observer = self._declared[each.observer]
            receiver = self._receiver(observer, each.only_node)
            self._handles[observer.name] = graph.attach_observer(receiver, phases=observer.phases)
        if site.outermost and "empty_phases_refused" in self.plan.record:
            self.stage.setup_record["empty_phases_refused"] = _refuses_empty_phases(graph)

    async def before_invocation(self, options: dict[str, Any]) -> None:
        for observer in (each for each in self.plan.observers if each.per_invocation):
            options["observers"].append(_subscribed(self._receiver(observer), observer.phases, self.api))

    def _receiver(self, observer: Observer, only_node: str | None = None) -> Any:
        stage = self.stage

        async def receive(event: Any) -> None:
            described = stage.counted(describe_event(event, self.api))
            if described["type"] != "NodeEvent" or only_node not in (None, described["node_name"]):
                return
            stage.record.setdefault("deliveries", []).append({"observer": observer.name, **described})
            if observer.mutates:
                self._mutate(event)
            if observer.successor and (handle := self._handles.pop(observer.name, None)):
                handle.remove()
                successor = self._declared[observer.successor]
                stage.graph.attach_observer(self._receiver(successor), phases=successor.phases)
            if pause := observer.pause_ms[stage.index]:
                await asyncio.sleep(pause / 1000)
            if observer.raises:
                raise RuntimeError(f"the observer {observer.name} raises on every event")
            stage.record.setdefault("observer_events", {}).setdefault(observer.name, []).append(described)
            known = described.get("invocation_id") or stage.record.get("invocation_id")
            self.kept[observer.name, known or self.api.context.current_invocation_id()].append(described)

        return receive

    def _mutate(self, event: Any) -> None:
        changed = self.stage.record.setdefault("states_changed", {})
        held = {"pre_state": [event.pre_state], "post_state": [event.post_state], "parent_states": event.parent_states}
        for name, states in held.items():
            for state in (state for state in states if state is not None):
                changed[name] = changed.get(name, False) or _can_be_changed(state)


def _subscribed(receiver: Any, phases: Sequence[str] | None, api: Any) -> Any:
    return receiver if phases is None else api.graph.SubscribedObserver(receiver, frozenset(phases))


def _can_be_changed(state: Any) -> bool:
    """A field is set to the value that it has, so that the run goes on as it would have."""
    for name, value in dict(state).items():
        with suppress(Exception):
            (setitem if isinstance(state, Mapping) else setattr)(state, name, value)
            return True
    return False


def _refuses_empty_phases(graph: Any) -> bool:
    async def ignore(event: Any) -> None:
        pass

    try:
        graph.attach_observer(ignore, phases=()).remove()
    except Exception:
        return True
    return False


async def _drain_events(op: DrainEvents, call: Call) -> None:
    stage, invocation_id = call.stage, op.invocation_id or call.stage.api.context.current_invocation_id()
    draining = stage.graph.drain_events_for(invocation_id, timeout=op.timeout_seconds)
    drained: NodeDrain = {"summary": await timed_drain(draining)}
    if op.snapshot is not None:
        drained["snapshots"] = {op.snapshot: list(stage.part(_Observers).kept[op.snapshot, invocation_id])}
    if op.recorded:
        stage.record.setdefault("node_drains", {})[call.site.name] = drained


PLAY = Repertoire(parts=(_Collectors, _Observers), operations={DrainEvents: _drain_events})
