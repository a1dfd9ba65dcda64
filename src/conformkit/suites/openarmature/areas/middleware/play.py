"""Playing the implementation's own middleware, the mocks that probe the chain, and nodes that fail for a while."""

import copy
import itertools
import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from typing import Any

from msgspec.structs import replace

from conformkit.suites.openarmature.areas.concurrency.play import item_or_index
from conformkit.suites.openarmature.areas.graphs.directives import MockFailure
from conformkit.suites.openarmature.areas.graphs.play import mock_error
from conformkit.suites.openarmature.areas.middleware import directives as flaky
from conformkit.suites.openarmature.areas.middleware import directives as written
from conformkit.suites.openarmature.player.probes import instance, lineage
from conformkit.suites.openarmature.player.stage import (
    Action,
    Args,
    GraphSite,
    Handler,
    NodeCall,
    NodeSite,
    Part,
    Repertoire,
    Stage,
)
from conformkit.suites.openarmature.scenario import CAPABILITIES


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


def _chain(declared: list[written.Middleware], site: NodeSite) -> list[Any]:
    return [made for each in declared for made in _MAKERS[type(each)](each, site)]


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
    if isolation.on_caught == "record":

        async def record(error: Exception) -> None:
            site.stage.note("caught_errors", error)

        options["on_caught"] = record
    elif isolation.on_caught:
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


_RETRYABLE = "provider_unavailable"


def _flaky(mock: flaky.Flaky, site: NodeSite) -> Action:
    own, runs = MockFailure(category=mock.category, cause=mock.cause), _Runs()
    sequence = [
        each and replace(each, category=each.category or own.category, cause=each.cause or own.cause)
        for each in mock.failure_sequence
    ]

    def failure(call: NodeCall) -> MockFailure | None:
        if mock.fail_first_invocation_only and _is_first_run(site.stage):
            return own
        run = runs.count(instance(site.stage))
        if run < mock.fail_count:
            return own
        return sequence[run] if run < len(sequence) else None

    return _failing(failure, mock.success_update | mock.on_success)


def _by_index(mock: flaky.FlakyByIndex, site: NodeSite) -> Action:
    runs = _Runs()

    def failure(call: NodeCall) -> MockFailure | None:
        if mock.fail_when_idx is not None and item_or_index(call) == mock.fail_when_idx:
            # §5.1's default category is "meaningful only for the retrying form".
            return MockFailure(category=mock.category, cause=mock.cause)
        if runs.count(_instance_of_invocation(site.stage)) < mock.fail_count_per_idx:
            return MockFailure(category=mock.category or _RETRYABLE, cause=mock.cause)
        return None

    return _failing(failure, mock.success_compute)


def _per_index(mock: flaky.FlakyPerIndex, site: NodeSite) -> Action:
    def failure(call: NodeCall) -> MockFailure | None:
        failing = mock.always_fail_indices + (mock.fail_first_run_indices if _is_first_run(site.stage) else [])
        return MockFailure(category=mock.category, cause=mock.cause) if lineage(site.stage)[0] in failing else None

    return _failing(failure, mock.success_compute)


def _instance_only(mock: flaky.FlakyInstanceOnly, site: NodeSite) -> Action:
    runs = _Runs()

    def failure(call: NodeCall) -> MockFailure | None:
        failing = runs.count(_instance_of_invocation(site.stage)) < mock.fail_count_per_instance
        return MockFailure(category=mock.category, cause=mock.cause) if failing else None

    return _failing(failure, mock.success_compute)


def _resume_aware(mock: flaky.FlakyResumeAware, site: NodeSite) -> Action:
    runs = _Runs()

    def failure(call: NodeCall) -> MockFailure | None:
        due = mock.fail_first_invocation_count if _is_first_run(site.stage) else mock.fail_resumed_invocation_count
        failing = runs.count((site.stage.index, instance(site.stage))) < due
        return MockFailure(category=mock.category, cause=mock.cause) if failing else None

    return _failing(failure, mock.on_success)


def _is_first_run(stage: Stage) -> bool:
    return stage.index == 0 and not stage.resuming


def _instance_of_invocation(stage: Stage) -> Hashable:
    """A resume keeps the correlation id, and goes on with the same instances. A new invocation has its own."""
    return stage.api.context.current_correlation_id(), instance(stage)


class _Runs:
    def __init__(self) -> None:
        self._seen: Counter[Hashable] = Counter()

    def count(self, key: Hashable) -> int:
        """How many runs under this key came before this one."""
        self._seen[key] += 1
        return self._seen[key] - 1


def _failing(failure_of: Callable[[NodeCall], MockFailure | None], success: dict[str, Any]) -> Action:
    async def act(call: NodeCall) -> None:
        if failure := failure_of(call):
            raise mock_error(failure)
        call.write({target: _resolved(value, call) for target, value in success.items()})

    return act


def _resolved(value: Any, call: NodeCall) -> Any:
    names_a_field = isinstance(value, str) and value in call.site.graph.schema.fields
    return call.read(value) if names_a_field else copy.deepcopy(value)


PLAY = Repertoire(
    parts=(GraphMiddleware,),
    actions={
        "flaky": Handler(_flaky),
        "flaky_by_index": Handler(_by_index),
        "flaky_per_index": Handler(_per_index),
        "flaky_instance_only": Handler(_instance_only),
        "flaky_resume_aware": Handler(_resume_aware),
    },
    wrappers={
        "middleware": Handler(_chain),
        "instance_middleware": Handler(_chain),
        "retry_middleware": Handler(_retry_by_marker),
    },
)
