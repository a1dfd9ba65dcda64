"""The project's own suite, which runs when no path is given."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from conformkit.runner.cases import LoadOptions
from conformkit.runner.driver import DriverInfo

BUILTIN = Path(__file__).parent


def is_builtin(path: Path) -> bool:
    """Whether a file or folder is part of the built-in suite."""
    return path.resolve().is_relative_to(BUILTIN.resolve())


def fitted(paths: Sequence[Path], options: LoadOptions, driver: DriverInfo) -> LoadOptions:
    """Options under which the built-in suite has the cases for the driver's versions."""
    targets = tuple((spec, version) for spec, version in driver.specs.items() if spec not in driver.follows)
    return replace(options, targets=targets) if not paths or any(map(is_builtin, paths)) else options
