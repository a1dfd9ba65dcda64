"""Lowering middleware, and the five kinds of node that fail for a while, which all become `raise`."""

import re
from collections.abc import Callable
from typing import Any

from conformkit.suites.openarmature.areas.graphs.directives import MockFailure
from conformkit.suites.openarmature.areas.graphs.lowering import failure_of
from conformkit.suites.openarmature.areas.middleware import directives as written
from conformkit.suites.openarmature.lowering.draft import (
    Args,
    CaseRule,
    Draft,
    GraphSite,
    NodeSite,
    Rule,
    Rules,
    refuse,
)
from conformkit.suites.openarmature.lowering.graphs import item_or_index
from conformkit.suites.openarmature.lowering.invocations import first_run
from conformkit.suites.openarmature.plan.graphs import (
    Classifier,
    Graph,
    Isolation,
    Middleware,
    Recorder,
    Retry,
    Script,
    Tally,
    Timing,
)
from conformkit.suites.openarmature.plan.operations import If, Next, Operation, Raise, Spell, Write
from conformkit.suites.openarmature.plan.values import Expression, Failure, Place, Test, Text, Value, values

_RETRYABLE = "provider_unavailable"


def _case(draft: Draft) -> None:
    if "clock_stub" in draft.setup:
        draft.record("timing_records")
    if draws := draft.setup.get("sample_default_backoff", int):
        draft.plan.backoff_draws = draws
        draft.record("default_backoffs")


def _graph(graph: Graph, site: GraphSite) -> None:
    declared = site.args.get("middleware", written.GraphMiddleware) or written.GraphMiddleware()
    nodes = {node.name: node for node in graph.nodes}
    for name, chain in declared.per_node.items():
        if name not in nodes:
            refuse(f"`middleware.per_node` names `{name}`, which is no node of its graph.")
        nodes[name].middleware[:0] = _chain(chain, NodeSite(site, name, Args({})))
    graph.middleware = _chain(declared.per_graph, NodeSite(site, "per_graph", Args({})))


def _chain(declared: list[written.Middleware], site: NodeSite) -> list[Middleware]:
    return [_MIDDLEWARE[type(each)](each, site) for each in declared]


def _retry_by_marker(retry: written.RetryMiddleware, site: NodeSite) -> list[Middleware]:
    classifier = None if retry.classifier == "default" else Classifier(message_prefix=retry.classifier)
    return [Retry(retry.max_attempts, classifier=classifier)]


def _retry(retry: written.Retry, site: NodeSite) -> Middleware:
    lowered = Retry(3, default_attempts=True) if retry.max_attempts == "default" else Retry(retry.max_attempts)
    lowered.backoff_seconds = retry.backoff.seconds if retry.backoff else 0
    if retry.classifier and retry.classifier.transient_categories is not None:
        lowered.classifier = Classifier(categories=retry.classifier.transient_categories)
    elif retry.classifier:
        lowered.classifier = Classifier(while_positive=site.field("max_retries_remaining").name)
    if retry.on_retry:
        site.draft.record("retry_notices", "retry_backoffs")
        lowered.watched = True
    return lowered


def _timing(timing: written.Timing | written.GraphTiming, site: NodeSite) -> Middleware:
    site.draft.record("timing_records")
    stub = site.draft.setup.get("clock_stub", written.ClockStub)
    tick_ms = stub.advance_ms_per_call if stub else None
    return (
        Timing(timing.node_name, tick_ms) if isinstance(timing, written.Timing) else Timing("", tick_ms, unbound=True)
    )


def _failure_isolation(isolation: written.FailureIsolation, site: NodeSite) -> Middleware:
    lowered = Isolation(isolation.event_name, values(isolation.degraded_update), catch=isolation.catch)
    if isolation.degraded_update.get("callable") == "state_derived":
        site.draft.record("degraded_from")
        update = Args(isolation.degraded_update)
        lowered.degraded = {update.require("target_field", str): _filled(update.require("template", str), site)}
        lowered.derived = True
    if isolation.predicate:
        lowered.category = isolation.predicate.matches_category
    if hook := isolation.on_caught:
        site.draft.record("caught_errors")
        lowered.on_caught = True
        if isinstance(hook, written.OnCaught):
            lowered.tally = Tally(hook.increment_field, hook.capture_message_field)
    return lowered


def _filled(template: str, site: NodeSite) -> Expression:
    pieces = re.split(r"{{\s*state\.(\w+)\s*}}", template)
    return Text([site.field(piece) if index % 2 else Value(piece) for index, piece in enumerate(pieces)])


def _trace_recorder(recorder: written.TraceRecorder, site: NodeSite) -> Middleware:
    site.draft.record("trace_records")
    before, after = ([marker] if marker else [] for marker in (recorder.pre_marker, recorder.post_marker))
    return Recorder(recorder.name, before, after)


def _state_transformer(mock: written.StateTransformer, site: NodeSite) -> Middleware:
    return Script([Next(changes={site.field(name).name: value for name, value in mock.changes.items()})])


_MIDDLEWARE: dict[type, Callable[[Any, NodeSite], Middleware]] = {
    written.Retry: _retry,
    written.Timing: _timing,
    written.GraphTiming: _timing,
    written.FailureIsolation: _failure_isolation,
    written.TraceRecorder: _trace_recorder,
    written.ShortCircuit: lambda mock, _: Script([Write(values(mock.partial_update))]),
    written.ErrorRecovery: lambda mock, _: Script([Next(on_error=[Write(values(mock.partial_update))])]),
    written.StateTransformer: _state_transformer,
}


def _flaky(mock: written.Flaky, site: NodeSite) -> list[Operation]:
    later = mock.failure_sequence[mock.fail_count :]
    schedule = [Spell(mock.fail_count, _failure(mock))] if mock.fail_count else []
    schedule += [Spell(1, failure_of(each, mock.category, mock.cause) if each else None) for each in later]
    return [
        *([_in_first_run(site, Raise(_failure(mock)))] if mock.fail_first_invocation_only else []),
        *([Raise(None, schedule)] if schedule else []),
        _success(mock.success_update | mock.on_success, site),
    ]


def _by_index(mock: written.FlakyByIndex, site: NodeSite) -> list[Operation]:
    # §5.1's default category is "meaningful only for the retrying form".
    failures: list[Operation] = []
    if mock.fail_when_idx is not None:
        failures.append(If(Test(item_or_index(site), [mock.fail_when_idx]), [Raise(_failure(mock))]))
    if mock.fail_count_per_idx:
        failures.append(Raise(None, [Spell(mock.fail_count_per_idx, _failure(mock, _RETRYABLE))], "correlation_id"))
    return [*failures, _success(mock.success_compute, site)]


def _per_index(mock: written.FlakyPerIndex, site: NodeSite) -> list[Operation]:
    def failing(indices: list[int]) -> Operation:
        return If(Test(Place("instance"), indices), [Raise(_failure(mock))])

    at_first = _in_first_run(site, failing(mock.fail_first_run_indices))
    return [failing(mock.always_fail_indices), at_first, _success(mock.success_compute, site)]


def _instance_only(mock: written.FlakyInstanceOnly, site: NodeSite) -> list[Operation]:
    """A resume keeps the correlation id, and goes on with the same instances. A new invocation has its own."""
    failing = Raise(None, [Spell(mock.fail_count_per_instance, _failure(mock))], "correlation_id")
    return [failing, _success(mock.success_compute, site)]


def _resume_aware(mock: written.FlakyResumeAware, site: NodeSite) -> list[Operation]:
    counts = mock.fail_first_invocation_count, mock.fail_resumed_invocation_count
    first, resumed = (Raise(None, [Spell(runs, _failure(mock))], "step") for runs in counts)
    return [_in_first_run(site, first, resumed), _success(mock.on_success, site)]


def _in_first_run(site: NodeSite, then: Operation, *otherwise: Operation) -> Operation:
    return If(Test(Place("step"), first_run(site.draft)), [then], list(otherwise))


def _failure(mock: Any, category: str | None = None) -> Failure:
    return failure_of(MockFailure(category=mock.category), category, mock.cause)


def _success(update: dict[str, Any], site: NodeSite) -> Operation:
    """Text that names a field of the state stands for that field's value."""
    read = {key: site.field(v) for key, v in update.items() if isinstance(v, str) and v in site.graph.schema.fields}
    return Write({**values(update), **read})


RULES = Rules(
    cases=(CaseRule(_case, reads=("middleware", "clock_stub", "sample_default_backoff")),),
    graphs=(_graph,),
    actions={
        "flaky": Rule(_flaky),
        "flaky_by_index": Rule(_by_index),
        "flaky_per_index": Rule(_per_index),
        "flaky_instance_only": Rule(_instance_only),
        "flaky_resume_aware": Rule(_resume_aware),
    },
    wrappers={
        "middleware": Rule(_chain),
        "instance_middleware": Rule(_chain),
        "retry_middleware": Rule(_retry_by_marker),
    },
)
