"""Running instances or branches side by side, and what their error policy makes of a failure."""

import asyncio
from collections.abc import Callable, Coroutine, Iterable
from contextvars import copy_context
from itertools import islice
from typing import Any, TypeVar, get_args

from conformkit.armature.errors import category_of, classify_cause_chain
from conformkit.armature.events import ErrorPolicy
from conformkit.armature.graph.errors import CompileError, NodeException
from conformkit.armature.graph.state import Schema, list_depth
from conformkit.armature.suspension.errors import SuspensionInUnsupportedContext

K = TypeVar("K")


async def run_concurrently(
    work: Callable[[K], Coroutine[Any, Any, None]], keys: Iterable[K], limit: int | None
) -> None:
    """Start a task for each key, in order, and at most `limit` at a time.

    The first to raise has the others cancelled, and its exception propagates as it is once they have cleaned up.
    """
    waiting = iter(keys)
    running: dict[K, asyncio.Task[None]] = {}
    failures: list[BaseException] = []
    settled = asyncio.Event()
    create_task = asyncio.get_running_loop().create_task
    context = copy_context()  # A task that has ended starts the next, which must not inherit what that one set.

    def start(count: int | None) -> None:
        for key in islice(waiting, count):
            running[key] = create_task(run(key), context=context.copy())

    def stop() -> None:
        if not settled.is_set():  # Cancelling twice would interrupt a task's cleanup.
            settled.set()
            for task in running.values():
                task.cancel()

    async def run(key: K) -> None:
        try:
            await work(key)
        except BaseException as error:
            failures.append(error)
        del running[key]
        if not (failures or settled.is_set()):
            start(1)
        if failures or not running:
            stop()

    start(limit)
    try:
        if running:
            await settled.wait()
    finally:
        stop()
        await asyncio.gather(*running.values(), return_exceptions=True)
    if failures:
        raise failures[0]


def is_collected(policy: ErrorPolicy, error: Exception) -> bool:
    """Whether the policy records this failure and goes on. A refused suspension never is (suspension §8.2)."""
    return policy == "collect" and classify_cause_chain(error).category != SuspensionInUnsupportedContext.category


def error_entry(error: Exception, **source: str) -> dict[str, str]:
    """What `errors_field` is told. The exception itself reaches observers, on the failed node's event."""
    return {**source, "category": category_of(error) or NodeException.category}


def check_policy(policy: str, errors_field: str | None, schema: Schema[Any], user: str) -> None:
    """Refuse an unknown error policy, and an `errors_field` that is not a list field."""
    require_choice(f"the error_policy of {user}", policy, get_args(ErrorPolicy))
    schema.require([errors_field], user)
    if errors_field is not None and not list_depth(schema.fields[errors_field].annotation):
        raise CompileError("mapping_references_undeclared_field", f"the errors_field of {user} must be a list field")


def require_choice(setting: str, value: str, choices: tuple[str, ...]) -> None:
    """Refuse, at compile time, a setting that is none of its choices."""
    if value not in choices:
        raise CompileError("invalid_configuration", f"{setting} must be {' or '.join(map(repr, choices))}: {value!r}")
