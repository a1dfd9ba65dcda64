"""Ending a case as `unsupported`, from wherever the binding finds that the package lacks something."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NoReturn

from conformkit.suites.openarmature.player.binding import Binding

_BINDING: ContextVar[Binding] = ContextVar("binding")


@contextmanager
def reported_to(binding: Binding) -> Iterator[None]:
    token = _BINDING.set(binding)
    try:
        yield
    finally:
        _BINDING.reset(token)


def lacks(what: str) -> NoReturn:
    _BINDING.get().unsupported(what)


def call_if_able(function: Callable[..., Any], /, *arguments: Any, **options: Any) -> Any:
    """An option that the function does not take is a lack. As a `TypeError`, it would pass for the package's answer."""
    for name in sorted(options.keys() - inspect.signature(function).parameters.keys()):
        lacks(f"`{name}` for `{function.__qualname__}`")
    return function(*arguments, **options)
