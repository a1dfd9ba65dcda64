"""Faults in middleware: its order, retry, timing and failure isolation (pipeline-utilities §2 to §6)."""

import asyncio
import random
from dataclasses import replace
from typing import Any

from msgspec.structs import replace as replace_field

from conformkit.armature._place import METADATA, PLACE
from conformkit.armature.errors import CaughtException, category_of, classify_cause_chain, is_transient
from conformkit.armature.graph import GraphBuilder
from conformkit.armature.graph.execution import Step
from conformkit.armature.pipeline import (
    FailureIsolationMiddleware,
    RetryConfig,
    RetryMiddleware,
    TimingMiddleware,
    TimingRecord,
    isolation,
    retry,
    timing,
)
from conformkit.audit.faults import Fault, around
from conformkit.suites.openarmature.areas.middleware import lowering
from conformkit.suites.openarmature.audit.stand_ins import Real, always, then


def _innermost_first(add_node: Real, *arguments: object, middleware: list[Any]) -> Any:
    return add_node(*arguments, middleware=middleware[::-1])


def _transient_at_any_depth(_: Real, error: BaseException) -> bool:
    return is_transient(error) or (error.__cause__ is not None and _transient_at_any_depth(_, error.__cause__))


async def _keep_failed_metadata(attempt: Real, index: int, call_next: Real, state: object) -> Any:
    kept = METADATA.get()

    async def watched(state: object) -> Any:
        nonlocal kept
        try:
            return await call_next(state)
        finally:
            kept = METADATA.get()

    try:
        return await attempt(index, watched, state)
    finally:
        METADATA.set(kept)


async def _time_successes(_: Real, layer: TimingMiddleware, state: object, call_next: Real) -> Any:
    started = layer.clock()
    update = await call_next(state)
    await layer.on_complete(layer._record(started, "success", None))
    return update


def _flattened(caught: CaughtException) -> CaughtException:
    return replace(caught, chain=caught.chain[-1:])


def _by_deepest_category(caught: CaughtException) -> CaughtException:
    links = [link for link in caught.chain if link.category and not link.carrier]
    return replace(caught, category=links[-1].category, message=links[-1].message) if links else caught


def _either_gate(catches: Real, layer: FailureIsolationMiddleware, error: Exception) -> Any:
    return catches(replace(layer, catch=None), error) or catches(replace(layer, predicate=None), error)


def _named_for_outer_node(record: TimingRecord) -> TimingRecord:
    place = PLACE.get()
    return replace(record, node_name=place.namespace[0]) if place else record


def _half_jitter(make: Real, *arguments: object, **options: object) -> None:
    make(*arguments, **{"backoff": lambda attempt: min(30, 2**attempt) * random.uniform(0.5, 1), **options})


async def _isolate_cancellation(call: Real, layer: FailureIsolationMiddleware, state: object, call_next: Real) -> Any:
    try:
        return await call(layer, state, call_next)
    except asyncio.CancelledError:
        return await layer._degrade(RuntimeError("cancelled"), state, 0)


async def _notice_of_last_failure(call: Real, layer: RetryMiddleware, state: object, call_next: Real) -> Any:
    try:
        return await call(layer, state, call_next)
    except Exception as error:
        if layer.config.on_retry and layer.config.classifier(error, state):
            await layer.config.on_retry(error, layer.config.max_attempts - 1)
        raise


def _merged_into_transformed(attempt: Real, step: Step, state: object) -> Any:
    step._frame.state = state
    return attempt(step, state)


FAULTS = (
    Fault(
        "mock-cause-ignored",
        "Raises a mock failure without the `cause` that is written for it.",
        around(
            lowering,
            "failure_of",
            lambda real, *written: replace_field(real(*written), cause=None),
            lambda failure, _category, cause: failure.cause or cause,
        ),
    ),
    Fault(
        "middleware-innermost-first",
        "Takes the first of a node's middleware for the innermost.",
        around(GraphBuilder, "add_node", _innermost_first, lambda *_, middleware=(): len(middleware) > 1),
    ),
    Fault(
        "retry-once-too-often",
        "Reads `max_attempts` as the number of retries after the first attempt.",
        around(
            RetryConfig,
            "allows_another",
            lambda real, config, error, state, index: real(config, error, state, index - 1),
        ),
    ),
    Fault("retry-any-failure", "Retries a failure that is not transient.", around(retry, "is_transient", always(True))),
    Fault(
        "retry-misses-unloaded-model",
        "Does not count provider_model_not_loaded as transient.",
        around(
            retry,
            "is_transient",
            always(False),
            lambda error: classify_cause_chain(error).category == "provider_model_not_loaded",
        ),
    ),
    Fault(
        "retry-stops-at-carrier",
        "Does not look at the cause of a node_exception.",
        around(retry, "is_transient", always(False), lambda error: getattr(error, "carrier", False)),
    ),
    Fault(
        "retry-walks-whole-chain",
        "Retries for a transient cause at any depth, not only under one carrier.",
        around(retry, "is_transient", _transient_at_any_depth),
    ),
    Fault(
        "retry-keeps-failed-metadata",
        "Lets an attempt see the metadata that a failed one added.",
        around(retry, "_attempt", _keep_failed_metadata),
    ),
    Fault(
        "timing-skips-failures",
        "Reports no timing for a node that raised.",
        around(TimingMiddleware, "__call__", _time_successes),
    ),
    Fault(
        "cause-chain-flattened",
        "Reports only the original failure, in place of the chain of causes.",
        around(isolation, "classify_cause_chain", then(_flattened)),
    ),
    Fault(
        "deepest-category-wins",
        "Classifies a chain by its innermost category, not by its outermost.",
        around(isolation, "classify_cause_chain", then(_by_deepest_category)),
    ),
    Fault(
        "catch-reads-surface-category",
        "Matches `catch` against the carrier, not against the failure in it.",
        around(
            FailureIsolationMiddleware,
            "_catches",
            lambda real, layer, error: category_of(error) in layer.catch and real(replace(layer, catch=None), error),
            lambda layer, _: layer.catch is not None,
        ),
    ),
    Fault(
        "catch-or-predicate",
        "Isolates a failure that passes either of `catch` and `predicate`, where both must pass.",
        around(FailureIsolationMiddleware, "_catches", _either_gate, lambda layer, _: layer.catch and layer.predicate),
    ),
    Fault(
        "graph-timing-names-outer-node",
        "Names the node of the outermost graph in the timing of a subgraph's nodes.",
        around(TimingMiddleware, "_record", then(_named_for_outer_node), lambda layer, *_: not layer.node_name),
    ),
    Fault(
        "backoff-half-jitter",
        "Waits at least half of the limit by default, where any time up to it is due.",
        around(RetryConfig, "__init__", _half_jitter),
    ),
    Fault(
        "empty-fan-out-retried",
        "Takes fan_out_empty for transient.",
        around(retry, "is_transient", always(True), lambda error: hasattr(error, "fan_out_category")),
    ),
    Fault(
        "cancellation-isolated",
        "Degrades a branch that is cancelled, as if it had failed.",
        around(FailureIsolationMiddleware, "__call__", _isolate_cancellation),
    ),
    Fault(
        "on-retry-after-last-attempt",
        "Calls `on_retry` for the last failure too, although no attempt follows.",
        around(RetryMiddleware, "__call__", _notice_of_last_failure, lambda layer, *_: layer.config.on_retry),
    ),
    Fault(
        "backoff-counts-from-one",
        "Asks the backoff with the index of the next attempt, not of the one that failed.",
        around(RetryConfig, "wait_after", lambda real, config, error, index: real(config, error, index + 1)),
    ),
    Fault(
        "transformed-state-merged",
        "Merges a node's update into the state that middleware passed on, not into the engine's own.",
        around(Step, "_attempt", _merged_into_transformed, lambda step, state: state is not step._frame.state),
    ),
    Fault(
        "predicate-overrides-catch",
        "Does not read `catch` when there is a `predicate`.",
        around(
            FailureIsolationMiddleware,
            "_catches",
            lambda real, layer, error: real(replace(layer, catch=None), error),
            lambda layer, _: layer.catch and layer.predicate,
        ),
    ),
    Fault(
        "timing-invents-category",
        "Reports node_exception as the category of an error that has none.",
        around(timing, "category_of", then(lambda category: category or "node_exception")),
    ),
)
