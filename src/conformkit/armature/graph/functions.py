"""Users' functions as nodes: an async one runs on the event loop, and a plain one in a thread."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable
from contextvars import copy_context
from functools import partial
from typing import Any, TypeAlias

from conformkit.armature._place import METADATA
from conformkit.armature.pipeline import NextCall, Update

NodeFunction: TypeAlias = Callable[[Any], Awaitable[Update] | Update]

# A plain function that makes a future, to be awaited as a node's result, can do that only on the loop's own thread.
_MAKERS_OF_FUTURES = frozenset({"create_future", "create_task", "ensure_future", "run_in_executor", "wrap_future"})


def as_async(function: NodeFunction) -> NextCall:
    """The function, to be called on the event loop and awaited."""
    target: Any = function
    while isinstance(target, partial):
        target = target.func
    if not (inspect.isroutine(target) or inspect.iscoroutinefunction(target)):
        target = type(target).__call__
    if inspect.iscoroutinefunction(target):
        return function  # type: ignore[return-value]
    names = getattr(getattr(target, "__code__", None), "co_names", ())
    is_quick = inspect.iscoroutinefunction(inspect.unwrap(target)) or not _MAKERS_OF_FUTURES.isdisjoint(names)
    return partial(_on_the_loop if is_quick else _in_a_thread, function)


async def _on_the_loop(function: NodeFunction, state: Any) -> Update:
    return await _settled(function(state))


async def _in_a_thread(function: NodeFunction, state: Any) -> Update:
    context = copy_context()
    result = await asyncio.get_running_loop().run_in_executor(None, context.run, _call, function, state)
    METADATA.set(context.run(METADATA.get))
    return await _settled(result)


def _call(function: NodeFunction, state: Any) -> Awaitable[Update] | Update:
    try:
        return function(state)
    except StopIteration as error:  # A future cannot carry one, and would never be done.
        raise RuntimeError("the node raised StopIteration") from error


async def _settled(result: Awaitable[Update] | Update) -> Update:
    return await result if inspect.isawaitable(result) else result
