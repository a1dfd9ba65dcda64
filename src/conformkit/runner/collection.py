"""From paths to cases: discovery and loading."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from conformkit.runner.cases import AnyCase, BrokenCase, LoadOptions
from conformkit.runner.errors import CannotRun
from conformkit.runner.results import CaseError, Category
from conformkit.runner.specs import Specs, Suite


def discover(paths: Sequence[Path], specs: Specs) -> dict[str, list[Path]]:
    """The files of each spec under `paths`, each once. A path that holds none is refused, so a typo cannot pass."""
    found: dict[str, dict[Path, Path]] = {}
    for path in paths:
        for spec, files in _files_under(path, specs).items():
            for file in files:
                found.setdefault(spec, {}).setdefault(file.resolve(), file)
    return {spec: list(files.values()) for spec, files in found.items()}


def collect(paths: Sequence[Path], specs: Specs, options: LoadOptions) -> list[AnyCase]:
    """Every case under `paths`, in running order, with ids that are unique."""
    cases: list[AnyCase] = []
    for spec, files in discover(paths, specs).items():
        suite = specs[spec].suite(options)
        cases += (case for file in files for case in _load(spec, suite, file))
    return _with_unique_ids(cases)


def _files_under(path: Path, specs: Specs) -> dict[str, Sequence[Path]]:
    try:
        path.stat()
        files = {name: spec.discover(path) for name, spec in specs.items()}
    except OSError as error:
        raise CannotRun(f"{error.filename or path}: {error.strerror}") from None
    if not any(files.values()):
        raise CannotRun(f"{path}: no case found. Give a spec checkout, a folder of fixtures, a fixture or a manifest.")
    return files


def _load(spec: str, suite: Suite, file: Path) -> Sequence[AnyCase]:
    try:
        return suite.load(file)
    except CannotRun:
        raise
    except Exception as crash:  # A fault of the loader or of a plug-in must not cost the other files their run.
        error = CaseError(Category.INTERNAL, f"the loader raised {crash!r}")
        return [BrokenCase(id=file.as_posix(), spec=spec, group=spec, file=str(file), line=1, error=error)]


def _with_unique_ids(cases: Sequence[AnyCase]) -> list[AnyCase]:
    seen = Counter[str]()
    unique = []
    for case in cases:
        name = case.id
        while seen[name]:
            seen[case.id] += 1
            name = f"{case.id}#{seen[case.id]}"
        seen[name] = 1
        unique.append(case if name == case.id else replace(case, id=name))
    return unique
