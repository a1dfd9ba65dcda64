"""The specs whose suites the kit can load. A new spec is one folder here and one row in the table."""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, cast

from conformkit.runner.cases import LoadOptions, Suite
from conformkit.runner.collection import AnyCase, collect

if TYPE_CHECKING:
    from conformkit.compare import Comparer

__all__ = ["BUILTIN", "SPECS", "load_cases", "open_comparer", "open_suites"]

BUILTIN = Path(__file__).parent.with_name("builtin")

SPECS = {
    "openarmature": "conformkit.suites.openarmature",
    "judgment-pack": "conformkit.suites.judgment_pack",
}


def open_suites() -> dict[str, Suite]:
    return {spec: cast(Suite, import_module(f"{package}.suite")) for spec, package in SPECS.items()}


def open_comparer(spec: str) -> "Comparer":
    return cast("Comparer", import_module(f"{SPECS[spec]}.comparison"))


def load_cases(paths: Sequence[Path] = (), options: LoadOptions | None = None) -> list[AnyCase]:
    """Every case of any spec under `paths`. No path means the built-in suite."""
    return collect(paths or [BUILTIN], open_suites(), options or LoadOptions())
