"""Faults in fan-outs and parallel branches (pipeline-utilities §9, §11)."""

from collections.abc import Callable, Iterable
from contextvars import copy_context
from dataclasses import replace
from types import SimpleNamespace
from typing import Any

from conformkit.armature.graph import branches, concurrency, fan_out
from conformkit.armature.graph.branches import ParallelBranchesNode
from conformkit.armature.graph.errors import FanOutError
from conformkit.armature.graph.fan_out import FanOutNode
from conformkit.audit.faults import Fault, Patch, around
from conformkit.suites.openarmature.audit.stand_ins import Real, always

_Finished = dict[int, fan_out.Contribution]


def _fan_in(wrong: Callable[[_Finished], _Finished]) -> Patch:
    """`wrong` changes the finished instances, which it gets in the order of their completion."""
    return around(
        FanOutNode,
        "fan_in",
        lambda real, node, schema, finished: real(node, schema, wrong(finished)),
        lambda _node, _schema, finished: wrong(finished) != finished,
    )


def _sorted_as_text(finished: _Finished) -> _Finished:
    return {new: finished[old] for new, old in zip(sorted(finished), sorted(finished, key=str), strict=True)}


def _count_successes(fan_in: Real, node: FanOutNode, schema: object, finished: _Finished) -> Any:
    return fan_in(node, schema, finished) | {
        node.count_field: sum(not each.result_is_error for each in finished.values())
    }


def _with_null_slots(fan_in: Real, node: FanOutNode, schema: object, finished: _Finished) -> Any:
    slots = [None if each.result_is_error else each.result for _, each in sorted(finished.items())]
    return fan_in(node, schema, finished) | {node.target_field: slots}


def _lenient(default: object) -> Real:
    def resolve(real: Real, node: FanOutNode, state: object) -> Any:
        try:
            return real(node, state)
        except FanOutError:
            return default

    return resolve


async def _let_siblings_finish(run: Real, work: Real, keys: Iterable[object], limit: int | None) -> None:
    failures: list[Exception] = []

    async def guarded(key: object) -> None:
        try:
            await work(key)
        except Exception as error:
            failures.append(error)

    await run(guarded, keys, limit)
    if failures:
        raise failures[0]


def _in_completion_order(fan_in: Real, node: ParallelBranchesNode, schema: object, finished: dict[str, Any]) -> Any:
    return fan_in(replace(node, branches={name: node.branches[name] for name in finished}), schema, finished)


def _unconditional(plan: Real, node: ParallelBranchesNode, state: object) -> Any:
    return plan(replace(node, branches={name: replace(spec, when=None) for name, spec in node.branches.items()}), state)


async def _in_batches(run: Real, work: Real, keys: list[int], limit: int) -> None:
    for start in range(0, len(keys), limit):
        await run(work, keys[start : start + limit], None)


def _any_count_field(check: Real, node: FanOutNode, schema: Any, user: str) -> None:
    schema.require([node.count_field], user)
    check(replace(node, count_field=None), schema, user)


def _errors_as_they_came(fan_in: Real, node: FanOutNode, schema: object, finished: _Finished) -> Any:
    errors = [each.result for each in finished.values() if each.result_is_error]
    return fan_in(node, schema, finished) | {node.errors_field: errors}


FAULTS = (
    Fault(
        "fan-out-in-completion-order",
        "Collects a fan-out's results as they finish, not by index.",
        _fan_in(lambda finished: dict(zip(sorted(finished), finished.values(), strict=True))),
    ),
    Fault(
        "fan-out-drops-empty-results",
        "Takes a result of zero, false or empty for none, and leaves out its slot.",
        _fan_in(
            lambda finished: {index: each for index, each in finished.items() if each.result or each.result is None}
        ),
    ),
    Fault(
        "fan-out-drops-null-results",
        "Leaves out the slot of an instance whose result is null.",
        _fan_in(lambda finished: {index: each for index, each in finished.items() if each.result is not None}),
    ),
    Fault(
        "collect-keeps-failed-slots",
        "Puts a null in the results for each instance that failed.",
        around(FanOutNode, "fan_in", _with_null_slots, lambda node, *_: node.error_policy == "collect"),
    ),
    Fault(
        "count-field-counts-successes",
        "Writes to `count_field` how many instances succeeded, not how many ran.",
        around(FanOutNode, "fan_in", _count_successes, lambda node, *_: node.count_field),
    ),
    Fault(
        "concurrency-limit-ignored",
        "Runs all instances at once.",
        around(
            fan_out,
            "run_concurrently",
            lambda real, work, keys, _: real(work, keys, None),
            lambda _, keys, limit: limit and limit < len(keys),
        ),
    ),
    Fault(
        "queued-instance-inherits-metadata",
        "Starts a waiting instance in the context of the one whose slot it takes.",
        around(concurrency, "copy_context", always(SimpleNamespace(copy=copy_context))),
    ),
    Fault(
        "zero-concurrency-is-unbounded",
        "Takes a concurrency below one for no limit.",
        around(FanOutNode, "_concurrency", _lenient(None), lambda node, _: callable(node.concurrency)),
    ),
    Fault(
        "negative-count-is-empty",
        "Runs no instances for a negative count, and does not refuse it.",
        around(FanOutNode, "_count", _lenient(0), lambda node, _: node.count is not None),
    ),
    Fault(
        "empty-fan-out-passes",
        "Goes on after a fan-out of no instances, whatever `on_empty` says.",
        around(
            FanOutNode,
            "run",
            lambda real, node, *rest: real(replace(node, on_empty="noop"), *rest),
            lambda _node, _state, plan, *_: plan.event_fields["fan_out_config"].item_count == 0,
        ),
    ),
    Fault(
        "instances-not-cancelled",
        "Runs the other instances to their end after one has failed under fail_fast.",
        around(fan_out, "run_concurrently", _let_siblings_finish),
    ),
    Fault(
        "branches-not-cancelled",
        "Runs the other branches to their end after one has failed under fail_fast.",
        around(branches, "run_concurrently", _let_siblings_finish),
    ),
    Fault(
        "branches-in-completion-order",
        "Merges branches as they finish, not as they are declared.",
        around(ParallelBranchesNode, "fan_in", _in_completion_order),
    ),
    Fault(
        "last-branch-overwrites",
        "Keeps only the last branch's value for a field, whatever its reducer.",
        around(branches, "combine", lambda _, _reducer, updates: updates[-1], lambda _, updates: len(updates) > 1),
    ),
    Fault(
        "branch-condition-ignored",
        "Runs a branch whose `when` is false.",
        around(
            ParallelBranchesNode,
            "plan",
            _unconditional,
            lambda node, _: any(spec.when for spec in node.branches.values()),
        ),
    ),
    Fault(
        "count-field-of-any-type",
        "Compiles a fan-out whose `count_field` is no integer.",
        around(FanOutNode, "_check_fields", _any_count_field, lambda node, *_: node.count_field),
    ),
    Fault(
        "instances-run-in-batches",
        "Fills the slots again only when all of them are free.",
        around(fan_out, "run_concurrently", _in_batches, lambda _, keys, limit: limit and 1 < limit < len(keys)),
    ),
    Fault(
        "instances-start-last-first",
        "Starts a fan-out's instances from the highest index down.",
        around(
            fan_out,
            "run_concurrently",
            lambda real, work, keys, limit: real(work, keys[::-1], limit),
            lambda _work, _keys, limit: limit != 1,
        ),
    ),
    Fault(
        "errors-in-completion-order",
        "Lists a fan-out's collected failures as they happen, not by index.",
        around(FanOutNode, "fan_in", _errors_as_they_came, lambda node, *_: node.errors_field),
    ),
    Fault(
        "indices-sorted-as-text",
        "Puts instance 10 before instance 2, as the keys of a JSON object are sorted.",
        _fan_in(_sorted_as_text),
    ),
)
