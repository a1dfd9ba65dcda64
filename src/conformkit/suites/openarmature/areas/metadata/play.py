"""Playing reads and writes of the invocation metadata, and queryable observers (observability §3.4, §9)."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from conformkit.suites.openarmature.areas.metadata.channels import ObserverQuery
from conformkit.suites.openarmature.plan import Plan
from conformkit.suites.openarmature.plan.operations import QueryObserver, ReadMetadata, SetMetadata
from conformkit.suites.openarmature.plan.steps import ReadMetadataOutside
from conformkit.suites.openarmature.player.expressions import evaluate_all
from conformkit.suites.openarmature.player.plain import describe_metadata
from conformkit.suites.openarmature.player.stage import Call, Part, Repertoire, Site, Stage


async def _set_metadata(op: SetMetadata, call: Call) -> None:
    call.stage.api.context.set_invocation_metadata(**evaluate_all(op.entries, call.state, call.site))


async def _read_metadata(op: ReadMetadata, call: Call) -> None:
    context = call.stage.api.context
    read = describe_metadata(context.get_invocation_metadata())
    call.stage.note(
        "metadata_reads", {"node": call.site.name, "attempt_index": context.current_attempt_index(), **read}
    )
    call.write(op.into, read["value"])


async def _read_outside(step: ReadMetadataOutside, stage: Stage) -> None:
    try:
        returned = stage.api.context.get_invocation_metadata()
    except Exception as error:
        stage.note_error(error)
    else:
        stage.record |= {"outcome": "completed", "direct_call_result": stage.plain(describe_metadata(returned))}


class _ContextReaders(Part):
    @staticmethod
    def is_wanted(plan: Plan) -> bool:
        return "context_reads" in plan.record

    def configure(self, builder: Any, site: Site) -> None:
        if site.outermost:
            builder.add_middleware(self._middleware)

    def attach(self, graph: Any, site: Site) -> None:
        if site.outermost:
            graph.attach_observer(self._observer)

    async def after_step(self) -> None:
        self._read("caller")

    async def _middleware(self, state: Any, next_: Any) -> Any:
        self._read("middleware")
        return await next_(state)

    async def _observer(self, event: Any) -> None:
        if type(event).__name__ == "NodeEvent":
            self._read("observer")

    def _read(self, reader: str) -> None:
        context = self.api.context
        read = {"correlation_id": context.current_correlation_id(), "metadata": dict(context.get_invocation_metadata())}
        self.stage.note("context_reads", {"reader": reader, **read})


class _Counter:
    def __init__(self) -> None:
        self._breakdown: Counter[str] = Counter()

    async def __call__(self, event: Any) -> None:
        self._breakdown[type(event).__name__] += 1

    def get_count(self) -> int:
        return self._breakdown["NodeEvent"]

    def get_snapshot(self) -> dict[str, Any]:
        return {"total": self._breakdown.total(), "breakdown": dict(self._breakdown)}


class _Accumulator:
    def __init__(self, current_invocation_id: Callable[[], str | None]) -> None:
        self._current = current_invocation_id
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


class _Queryables(Part):
    @staticmethod
    def is_wanted(plan: Plan) -> bool:
        return bool(plan.queryables)

    async def start(self) -> None:
        current = self.api.context.current_invocation_id
        self.observers = {
            each.name: _Accumulator(current) if each.behavior == "per_invocation_accumulator" else _Counter()
            for each in self.plan.queryables
        }

    async def before_invocation(self, options: dict[str, Any]) -> None:
        options["observers"] += self.observers.values()

    async def after_step(self) -> None:
        for observer in self.observers.values():
            for invocation_id in observer.buckets if isinstance(observer, _Accumulator) else ():
                self.stage.note("kept_buckets", str(invocation_id))


async def _query_observer(op: QueryObserver, call: Call) -> None:
    value = call.stage.plain(getattr(call.stage.part(_Queryables).observers[op.observer], op.method)())
    call.stage.note("observer_queries", ObserverQuery(node=call.site.name, method=op.method, value=value))
    call.write(op.into, value is None if op.absence else {} if value is None else value)


PLAY = Repertoire(
    parts=(_ContextReaders, _Queryables),
    operations={SetMetadata: _set_metadata, ReadMetadata: _read_metadata, QueryObserver: _query_observer},
    steps={ReadMetadataOutside: _read_outside},
)
