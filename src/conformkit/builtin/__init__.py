"""The project's own suite, which runs when no path is given."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from conformkit.runner.cases import Listed, LoadOptions
from conformkit.runner.collection import open_suites
from conformkit.runner.driver import DriverInfo
from conformkit.runner.specs import Spec, Specs
from conformkit.runner.versions import rank

BUILTIN = Path(__file__).parent


def is_builtin(path: Path) -> bool:
    """Whether a file or folder is part of the built-in suite."""
    return path.resolve().is_relative_to(BUILTIN.resolve())


def fitted(paths: Sequence[Path], options: LoadOptions, driver: DriverInfo) -> LoadOptions:
    """Options under which the built-in suite has the cases for the driver's versions."""
    targets = tuple((spec, version) for spec, version in driver.specs.items() if spec not in driver.follows)
    return replace(options, targets=targets) if not paths or any(map(is_builtin, paths)) else options


def companions(
    files: Mapping[str, Sequence[Path]], specs: Specs, options: LoadOptions
) -> tuple[list[tuple[Spec, Path]], LoadOptions]:
    """The built-in files that `--thorough` adds to those of a suite, and options that fit them to its versions."""
    own = {name: public for name in files if (public := [file for file in files[name] if not is_builtin(file)])}
    suites = open_suites([specs[name] for name in files], options)
    versions = {name: max((suites[name].version_of(file).version for file in own[name]), key=rank) for name in own}
    given = {file.resolve() for name in files for file in files[name]}
    added = [
        (specs[name], file) for name in own for file in specs[name].discover(BUILTIN) if file.resolve() not in given
    ]
    return added, replace(options, targets=tuple(versions.items()))


def relevant(cases: Sequence[Listed], added: Collection[Path]) -> list[Listed]:
    """The suite's cases, and those of the added files that need a capability which the suite tries."""
    files = set(map(str, added))
    tried = frozenset[str]().union(*(case.needs for case in cases if case.file not in files))
    return [case for case in cases if case.file not in files or not case.needs or case.needs & tried]
