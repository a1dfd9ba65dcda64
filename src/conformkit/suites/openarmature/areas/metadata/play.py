"""Playing nodes that read and add to the invocation metadata, and queryable observers (observability §3.4, §9)."""

from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any

from conformkit.suites.openarmature.areas.graphs.channels import MetadataRead
from conformkit.suites.openarmature.areas.metadata.channels import ObserverQuery, ReturnedMapping
from conformkit.suites.openarmature.areas.metadata.directives import (
    DIRECT_CALL,
    ObserverCall,
    ObserverRead,
    QueryableObserver,
)
from conformkit.suites.openarmature.fixture.problems import did_you_mean
from conformkit.suites.openarmature.player.stage import (
    Action,
    Handler,
    NodeCall,
    NodeSite,
    Part,
    Repertoire,
    Stage,
    StepHandler,
)


def _augment(entries: dict[str, Any], site: NodeSite) -> Action:
    async def act(call: NodeCall) -> None:
        site.stage.api.context.set_invocation_metadata(**entries)

    return act


def _augment_from_field(sources: dict[str, str], site: NodeSite) -> Action:
    item_field = site.args.get("item_field", str)

    def read(call: NodeCall, name: str) -> Any:
        item = call.read(item_field) if item_field else None
        return item[name] if isinstance(item, Mapping) and name in item else call.read(name)

    async def act(call: NodeCall) -> None:
        site.stage.api.context.set_invocation_metadata(**{key: read(call, name) for key, name in sources.items()})

    return act


def _capture(target: str, site: NodeSite) -> Action:
    context = site.stage.api.context

    async def act(call: NodeCall) -> None:
        snapshot = context.get_invocation_metadata()
        read: MetadataRead = {
            "node": site.name,
            "attempt_index": context.current_attempt_index(),
            "value": dict(snapshot),
            "mutable": is_mutable(snapshot),
        }
        site.stage.note("metadata_reads", read)
        call.write({target: read["value"]})

    return act


def is_mutable(mapping: Any) -> bool:
    try:
        mapping["probe"] = True
    except (TypeError, AttributeError):
        return False
    del mapping["probe"]
    return True


_GET_BUCKET = "get_bucket_for_current_invocation"


class _EventCounter:
    def __init__(self, stage: Stage) -> None:
        self._count = 0

    async def __call__(self, event: Any) -> None:
        self._count += type(event).__name__ == "NodeEvent"

    def get_count(self) -> int:
        return self._count


class _TypedEventCounter:
    def __init__(self, stage: Stage) -> None:
        self._total = 0
        self._breakdown: Counter[str] = Counter()

    async def __call__(self, event: Any) -> None:
        self._total += 1
        self._breakdown[type(event).__name__] += 1

    def get_snapshot(self) -> dict[str, Any]:
        return {"total": self._total, "breakdown": dict(self._breakdown)}


class _Accumulator:
    def __init__(self, stage: Stage) -> None:
        self._current = stage.api.context.current_invocation_id
        self.buckets: dict[str | None, dict[str, list[Any]]] = {}

    async def __call__(self, event: Any) -> None:
        if type(event).__name__ == "NodeEvent":
            invocation_id = getattr(event, "invocation_id", None) or self._current()
            entries = self.buckets.setdefault(invocation_id, {}).setdefault(event.node_name, [])
            entries.append({"invocation_id": invocation_id, "phase": event.phase})

    def get_bucket_for_current_invocation(self) -> dict[str, list[Any]] | None:
        return self.buckets.get(self._current())

    def drop(self) -> None:
        self.buckets.pop(self._current(), None)


_KINDS: dict[str, Callable[[Stage], object]] = {
    "event_counter": _EventCounter,
    "typed_event_counter": _TypedEventCounter,
    "per_invocation_accumulator": _Accumulator,
}


class QueryableObservers(Part):
    reads = ("queryable_observers", "sequential_invocations")

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        declared = stage.setup.get("queryable_observers", list[QueryableObserver]) or []
        self._observers = {each.name: _KINDS[each.kind](stage) for each in declared}

    async def before_step(self) -> None:
        self.stage.record["observer_queries"] = []

    def invoke_options(self, options: dict[str, Any]) -> None:
        options["observers"] += self._observers.values()

    async def after_step(self) -> None:
        accumulators = (each for each in self._observers.values() if isinstance(each, _Accumulator))
        self.stage.record["kept_buckets"] = [str(key) for each in accumulators for key in each.buckets]

    def query(self, name: str, method: str, site: NodeSite) -> Callable[[], Any]:
        """The observer's method, as a function that records each call and returns a copy of the result."""
        if name not in self._observers:
            self.stage.refuse(f"No queryable observer is named `{name}`.{did_you_mean(name, self._observers)}")
        if not hasattr(self._observers[name], method):
            self.stage.refuse(f"The observer `{name}` is of a kind that has no `{method}`.")

        def call() -> Any:
            value = self.stage.plain(getattr(self._observers[name], method)())
            self.stage.note("observer_queries", ObserverQuery(node=site.name, method=method, value=value))
            return value

        return call


def _capture_read(written: ObserverRead, site: NodeSite) -> Action:
    stage = site.stage
    read = stage.part(QueryableObservers).query(written.observer_name, written.method, site)

    async def act(call: NodeCall) -> None:
        if written.method == _GET_BUCKET:
            # A read need not see the events before it (§9.2), so a node that wants a whole bucket drains first.
            graph: Any = stage.graph
            await graph.drain_events_for(stage.api.context.current_invocation_id())
        value = read()
        call.write({written.state_field: {} if value is None else value})

    return act


def _drop(written: ObserverCall, site: NodeSite) -> Action:
    drop = site.stage.part(QueryableObservers).query(written.observer_name, "drop", site)

    async def act(call: NodeCall) -> None:
        drop()

    return act


def _read_again(target: str, site: NodeSite) -> Action:
    dropped = site.args.require("then_drop_for_current_invocation", ObserverCall)
    read = site.stage.part(QueryableObservers).query(dropped.observer_name, _GET_BUCKET, site)

    async def act(call: NodeCall) -> None:
        call.write({target: read() is None})

    return act


async def _call_directly(stage: Stage) -> None:
    operation = getattr(stage.api.context, stage.args.require("operation", str))
    try:
        returned = operation()
    except Exception as error:
        stage.note_error(error)
    else:
        result = ReturnedMapping(value=stage.plain(returned), mutable=is_mutable(returned))
        stage.record |= {"outcome": "completed", "direct_call_result": result}


PLAY = Repertoire(
    parts=(QueryableObservers,),
    steps={DIRECT_CALL: StepHandler(_call_directly, reads=("operation",))},
    actions={
        "augment_metadata": Handler(_augment),
        "augment_metadata_from_field": Handler(_augment_from_field),
        "capture_invocation_metadata_into": Handler(_capture),
        "capture_queryable_observer_read_into": Handler(_capture_read),
        "then_drop_for_current_invocation": Handler(_drop),
        "then_assert_bucket_absent_into": Handler(_read_again),
    },
)
