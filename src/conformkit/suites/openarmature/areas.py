"""Finding the modules that add entries to a table, so that adding one touches no other file."""

from collections.abc import Iterator
from importlib import import_module
from pkgutil import iter_modules
from types import ModuleType


def modules_of(package: str) -> Iterator[ModuleType]:
    """Import each module of `package`, in order of name. A name that starts with `_` is left to its importers."""
    for module in iter_modules(import_module(package).__path__):
        if not module.name.startswith("_"):
            yield import_module(f"{package}.{module.name}")
