"""The shape of middleware, and how a list of it composes (pipeline-utilities §2)."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any, TypeAlias

Update: TypeAlias = Mapping[str, Any]
NextCall: TypeAlias = Callable[[Any], Awaitable[Update]]
Middleware: TypeAlias = Callable[[Any, NextCall], Awaitable[Update]]


def compose(middleware: Sequence[Middleware], call: NextCall) -> NextCall:
    """Wrap `call`, with the first of the list outermost."""
    for layer in reversed(middleware):
        call = _wrap(layer, call)
    return call


def _wrap(layer: Middleware, inner: NextCall) -> NextCall:
    return lambda state: layer(state, inner)
