"""Exports that are imported at their first use, so that a graph without a durable store loads no database driver."""

from collections.abc import Callable
from importlib import import_module


def lazy_exports(package: str, **modules: str) -> Callable[[str], object]:
    """A `__getattr__` for `package`, which finds each name given as a keyword in the submodule given as its value."""

    def find(name: str) -> object:
        if name not in modules:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return getattr(import_module(f"{package}.{modules[name]}"), name)

    return find
