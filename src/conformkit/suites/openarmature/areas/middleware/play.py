"""Playing the implementation's own middleware, and the recorder that probes a chain."""

import itertools
from functools import partial
from typing import Any

from conformkit.suites.openarmature.plan import Plan
from conformkit.suites.openarmature.plan.graphs import Classifier, Isolation, Recorder, Retry, Tally, Timing
from conformkit.suites.openarmature.player.expressions import evaluate_all
from conformkit.suites.openarmature.player.graphs import given
from conformkit.suites.openarmature.player.stage import Part, Repertoire, Site, Stage

_ATTEMPTS_SAMPLED = 8


class _DefaultBackoff(Part):
    @staticmethod
    def is_wanted(plan: Plan) -> bool:
        return plan.backoff_draws > 0

    async def start(self) -> None:
        backoff, draws = self.api.pipeline.RetryConfig().backoff, range(self.plan.backoff_draws)
        waits = [[backoff(attempt) for _ in draws] for attempt in range(_ATTEMPTS_SAMPLED)]
        self.stage.setup_record["default_backoffs"] = waits


def _retry(retry: Retry, site: Site) -> list[Any]:
    pipeline = site.stage.api.pipeline
    options: dict[str, Any] = {"backoff": pipeline.deterministic_backoff(retry.backoff_seconds)}
    if retry.classifier:
        options["classifier"] = partial(_is_retried, retry.classifier, site.stage)
    if retry.watched:
        options |= _watching_hooks(retry, site.stage)
    if not retry.default_attempts:
        options["max_attempts"] = retry.max_attempts
    return [pipeline.RetryMiddleware(pipeline.RetryConfig(**options))]


def _watching_hooks(retry: Retry, stage: Stage) -> dict[str, Any]:
    async def on_retry(error: Exception, attempt_index: int) -> None:
        stage.note("retry_notices", {"attempt_index": attempt_index, "message": str(error)})

    def backoff(attempt_index: int) -> float:
        stage.note("retry_backoffs", attempt_index)
        return retry.backoff_seconds

    return {"on_retry": on_retry, "backoff": backoff}


def _is_retried(classifier: Classifier, stage: Stage, error: Exception, state: Any) -> bool:
    if classifier.categories is not None:
        return stage.api.errors.classify_cause_chain(error).category in classifier.categories
    if classifier.message_prefix is not None:
        return str(error).startswith(classifier.message_prefix)
    return bool(getattr(state, str(classifier.while_positive)) > 0)


def _timing(timing: Timing, site: Site) -> list[Any]:
    stage = site.stage

    async def note(record: Any) -> None:
        # A stub's milliseconds become seconds and back again, which leaves a trace in the last bits.
        stage.note("timing_records", {**stage.plain(record), "duration_ms": round(record.duration_ms, 6)})

    options: dict[str, Any] = {} if timing.unbound else {"node_name": timing.node_name}
    if timing.tick_ms is not None:
        options["clock"] = itertools.count(0, timing.tick_ms / 1000).__next__
    return [stage.api.pipeline.TimingMiddleware(on_complete=note, **options)]


def _isolation(isolation: Isolation, site: Site) -> list[Any]:
    def derive(state: Any) -> dict[str, Any]:
        site.stage.note("degraded_from", state)
        return evaluate_all(isolation.degraded, state, site)

    async def on_caught(error: Exception) -> None:
        caught.append(error)
        site.stage.note("caught_errors", error)

    caught: list[Exception] = []
    options = given(isolation, "event_name", "catch")
    options["degraded_update"] = derive if isolation.derived else evaluate_all(isolation.degraded, None, site)
    if isolation.category is not None:
        options["predicate"] = lambda error: getattr(error, "category", None) == isolation.category
    if isolation.on_caught:
        options["on_caught"] = on_caught
    outer = [_tallying(isolation.tally, caught)] if isolation.tally else []
    return [*outer, site.stage.api.pipeline.FailureIsolationMiddleware(**options)]


def _tallying(tally: Tally, caught: list[Exception]) -> Any:
    """A hook cannot change the state, so middleware outside the isolation writes there what the hook was given."""

    async def report(state: Any, next_: Any) -> Any:
        update = await next_(state)
        return {**update, tally.count_into: len(caught), tally.message_into: str(caught[-1])} if caught else update

    return report


def _recorder(recorder: Recorder, site: Site) -> list[Any]:
    stage, before, after = site.stage, recorder.before, recorder.after

    async def record(state: Any, next_: Any) -> Any:
        seen = {"state_in": stage.plain(state), "pre_seen": True, "post_seen": False}
        stage.record.setdefault("trace_records", {}).setdefault(recorder.name, []).append(seen)
        update = await next_(state)
        seen |= {"post_seen": True, "partial_update_returned": stage.plain(update)}
        return {**update, "trace": [*before, *update.get("trace", ()), *after]} if before or after else update

    return [record]


PLAY = Repertoire(
    parts=(_DefaultBackoff,), middleware={Retry: _retry, Timing: _timing, Isolation: _isolation, Recorder: _recorder}
)
