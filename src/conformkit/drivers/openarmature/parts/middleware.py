"""The implementation's own middleware as fixtures configure it, and the mocks that probe the chain."""

import copy
import itertools
import re
from collections.abc import Callable, Iterable
from typing import Any

from conformkit.drivers.openarmature import tables
from conformkit.drivers.openarmature.sites import GraphSite, NodeSite
from conformkit.drivers.openarmature.stage import Args, Part, Stage
from conformkit.suites.openarmature.inputs import middleware as written
from conformkit.suites.openarmature.scenario import CAPABILITIES


@tables.part
class GraphMiddleware(Part):
    """Always on stage, since any subgraph may declare middleware."""

    reads = ("middleware", "clock_stub")
    capabilities = CAPABILITIES

    def configure(self, builder: Any, site: GraphSite) -> None:
        declared = self._declared(site)
        for name in declared.per_node.keys() - site.args.values.get("nodes", {}).keys():
            self.stage.refuse(f"`middleware.per_node` names `{name}`, which is no node of its graph.")
        for each in _chain(declared.per_graph, NodeSite(site, "per_graph", Args({}))):
            builder.add_middleware(each)

    def around(self, site: NodeSite) -> Iterable[Any]:
        return _chain(self._declared(site.graph).per_node.get(site.name, []), site)

    async def before_step(self) -> None:
        if "clock_stub" in self.stage.setup:
            self.stage.record["timing_records"] = []

    def _declared(self, site: GraphSite) -> written.GraphMiddleware:
        return site.args.get("middleware", written.GraphMiddleware) or written.GraphMiddleware()


@tables.wrapper("middleware", "instance_middleware")
def _chain(declared: list[written.Middleware], site: NodeSite) -> list[Any]:
    return [made for each in declared for made in _MAKERS[type(each)](each, site)]


@tables.wrapper("retry_middleware")
def _retry_by_marker(retry: written.RetryMiddleware, site: NodeSite) -> list[Any]:
    if retry.classifier == "default":
        return _retrying(site.stage, retry.max_attempts, 0, None)
    return _retrying(site.stage, retry.max_attempts, 0, lambda error, _: str(error).startswith(retry.classifier))


def _retry(retry: written.Retry, site: NodeSite) -> list[Any]:
    def classify(error: Exception, state: Any) -> bool:
        if retry.classifier and retry.classifier.transient_categories is not None:
            return site.stage.api.errors.classify_cause_chain(error).category in retry.classifier.transient_categories
        return bool(site.read(state, "max_retries_remaining") > 0)

    seconds = retry.backoff.seconds if retry.backoff else 0
    return _retrying(site.stage, retry.max_attempts, seconds, classify if retry.classifier else None)


def _retrying(stage: Stage, attempts: int, seconds: float, classifier: Callable[..., bool] | None) -> list[Any]:
    pipeline = stage.api.pipeline
    options: dict[str, Any] = {"classifier": classifier} if classifier else {}
    config = pipeline.RetryConfig(max_attempts=attempts, backoff=pipeline.deterministic_backoff(seconds), **options)
    return [pipeline.RetryMiddleware(config)]


def _timing(timing: written.Timing, site: NodeSite) -> list[Any]:
    stage = site.stage

    async def note(record: Any) -> None:
        # A stub's milliseconds become seconds and back again, which leaves a trace in the last bits.
        stage.note("timing_records", {**stage.plain(record), "duration_ms": round(record.duration_ms, 6)})

    options: dict[str, Any] = {}
    if stub := stage.setup.get("clock_stub", written.ClockStub):
        options["clock"] = itertools.count(0, stub.advance_ms_per_call / 1000).__next__
    return [stage.api.pipeline.TimingMiddleware(node_name=timing.node_name, on_complete=note, **options)]


def _failure_isolation(isolation: written.FailureIsolation, site: NodeSite) -> list[Any]:
    options: dict[str, Any] = {"event_name": isolation.event_name, "degraded_update": _degraded(isolation, site)}
    if isolation.catch is not None:
        options["catch"] = isolation.catch
    if predicate := isolation.predicate:
        options["predicate"] = lambda error: getattr(error, "category", None) == predicate.matches_category
    outer = []
    if isolation.on_caught:
        options["on_caught"], reporter = _side_channel(isolation.on_caught, site)
        outer.append(reporter)
    return [*outer, site.stage.api.pipeline.FailureIsolationMiddleware(**options)]


def _degraded(isolation: written.FailureIsolation, site: NodeSite) -> Any:
    update = Args(isolation.degraded_update)
    if update.values.get("callable") != "state_derived":
        return isolation.degraded_update
    template, target = update.require("template", str), update.require("target_field", str)

    def derive(state: Any) -> dict[str, str]:
        site.stage.note("degraded_from", state)
        return {target: re.sub(r"{{\s*state\.(\w+)\s*}}", lambda name: str(site.read(state, name[1])), template)}

    return derive


def _side_channel(hook: written.OnCaught, site: NodeSite) -> tuple[Any, Any]:
    """A hook cannot change the state, so middleware outside the isolation writes there what the hook was given."""
    caught: list[Exception] = []

    async def on_caught(error: Exception) -> None:
        caught.append(error)
        site.stage.note("caught_errors", error)

    async def report(state: Any, next_: Any) -> Any:
        update = await next_(state)
        seen = {hook.increment_field: len(caught), hook.capture_message_field: str(caught[-1])} if caught else {}
        return {**update, **seen}

    return on_caught, report


def _trace_recorder(recorder: written.TraceRecorder, site: NodeSite) -> list[Any]:
    stage = site.stage
    before, after = ([marker] if marker else [] for marker in (recorder.pre_marker, recorder.post_marker))

    async def record(state: Any, next_: Any) -> Any:
        seen = {"state_in": stage.plain(state), "pre_seen": True, "post_seen": False}
        stage.record.setdefault("trace_records", {}).setdefault(recorder.name, []).append(seen)
        update = await next_(state)
        seen |= {"post_seen": True, "partial_update_returned": stage.plain(update)}
        return {**update, "trace": [*before, *update.get("trace", ()), *after]} if before or after else update

    return [record]


def _short_circuit(mock: written.ShortCircuit, site: NodeSite) -> list[Any]:
    async def answer(state: Any, next_: Any) -> Any:
        return copy.deepcopy(mock.partial_update)

    return [answer]


def _error_recovery(mock: written.ErrorRecovery, site: NodeSite) -> list[Any]:
    async def recover(state: Any, next_: Any) -> Any:
        try:
            return await next_(state)
        except Exception:
            return copy.deepcopy(mock.partial_update)

    return [recover]


_MAKERS: dict[type, Callable[[Any, NodeSite], list[Any]]] = {
    written.Retry: _retry,
    written.Timing: _timing,
    written.FailureIsolation: _failure_isolation,
    written.TraceRecorder: _trace_recorder,
    written.ShortCircuit: _short_circuit,
    written.ErrorRecovery: _error_recovery,
}
