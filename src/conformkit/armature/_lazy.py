"""Exports that are imported at their first use, so that a graph without a durable store never loads SQLite."""

from collections.abc import Callable
from importlib import import_module


def lazy_export(package: str, module: str, export: str) -> Callable[[str], object]:
    """A `__getattr__` for `package`, which finds the name `export` in its submodule `module`."""

    def find(name: str) -> object:
        if name != export:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return getattr(import_module(f"{package}.{module}"), name)

    return find
