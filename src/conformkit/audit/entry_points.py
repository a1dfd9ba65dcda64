"""The bluntest faults: one for each public entry point of an engine, which then only raises.

A case that calls such an entry point and still passes takes any error for the right one, or never looks at the call.
"""

import inspect
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import wraps
from types import FunctionType, ModuleType
from typing import Any, NamedTuple


class Broken(TypeError, ValueError, RuntimeError):
    """Is each of the errors that a player may take for an implementation's refusal of its input."""


class _EntryPoint(NamedTuple):
    owner: Any
    attribute: str
    function: Callable[..., Any]


class EntryPoints:
    """The functions that the `packages` export, and the constructors and public methods of their classes.

    A call counts only if `is_caller` accepts the module that makes it, so the engine's calls on itself do not.
    """

    def __init__(self, packages: Iterable[ModuleType], is_caller: Callable[[str], bool]) -> None:
        self._is_caller = is_caller
        self._points = {name: point for package in packages for name, point in _exported(package)}
        self._called: set[str] = set()
        self._watchers = {name: self._watcher(name) for name in self._points}

    @property
    def names(self) -> list[str]:
        return list(self._points)

    @contextmanager
    def watched(self) -> Iterator[set[str]]:
        """Yields the names of those that have been called so far."""
        self._called = set()
        with self._replaced(self._watchers):
            yield self._called

    def broken(self, name: str) -> AbstractContextManager[None]:
        """Inside, that one raises whoever calls it."""

        def refuse(*_: object, **__: object) -> None:
            raise Broken("this entry point only raises")

        return self._replaced({name: refuse})

    def _watcher(self, name: str) -> Callable[..., Any]:
        function = self._points[name].function

        @wraps(function)
        def watch(*arguments: Any, **keywords: Any) -> Any:
            if self._is_caller(_calling_module()):
                self._called.add(name)
            return function(*arguments, **keywords)

        return watch

    @contextmanager
    def _replaced(self, stand_ins: dict[str, Callable[..., Any]]) -> Iterator[None]:
        """`mock.patch` would take longer for some hundreds of names than most cases take to play."""
        points = [self._points[name] for name in stand_ins]
        before = [vars(point.owner).get(point.attribute) for point in points]
        for point, stand_in in zip(points, stand_ins.values(), strict=True):
            setattr(point.owner, point.attribute, stand_in)
        try:
            yield
        finally:
            for point, own in zip(points, before, strict=True):
                if own is None:
                    delattr(point.owner, point.attribute)
                else:
                    setattr(point.owner, point.attribute, own)


def _calling_module() -> str:
    """The module of the nearest frame that is not the audit's, since other faults wrap the same functions."""
    frame = sys._getframe()
    while frame.f_back and frame.f_globals["__name__"].startswith(__package__):
        frame = frame.f_back
    return str(frame.f_globals["__name__"])


def _exported(package: ModuleType) -> Iterator[tuple[str, _EntryPoint]]:
    for name in package.__all__:
        value, label = getattr(package, name), f"{package.__name__.rpartition('.')[2]}.{name}"
        if isinstance(value, FunctionType):
            yield label, _EntryPoint(package, name, value)
        elif isinstance(value, type) and not (issubclass(value, BaseException) or vars(value).get("_is_protocol")):
            yield from _methods(value, label, package.__name__.partition(".")[0])


def _methods(kind: type, label: str, project: str) -> Iterator[tuple[str, _EntryPoint]]:
    """The constructor goes by the class's name. What the class inherits from a library is not the engine's."""
    for name in dir(kind):
        if isinstance(method := inspect.getattr_static(kind, name, None), FunctionType):
            if name == "__init__":
                yield label, _EntryPoint(kind, name, method)
            elif not name.startswith("_") and method.__module__.startswith(project):
                yield f"{label}.{name}", _EntryPoint(kind, name, method)
