"""From paths to cases: discovery and loading."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import astuple, replace

from conformkit.runner.cases import AnyCase, BrokenCase, Listed, LoadOptions
from conformkit.runner.errors import CannotRun
from conformkit.runner.results import CaseError, Category
from conformkit.runner.specs import Spec, Specs, Suite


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
    found = discover(paths, specs)
    for spec, suite in open_suites([specs[name] for name in found], options).items():
        cases += (case for file in found[spec] for case in load_file(spec, suite, file))
    return with_unique_ids(cases)


def open_suites(specs: Sequence[Spec], options: LoadOptions) -> dict[str, Suite]:
    """Each spec's loader, by its name."""
    named = named_versions(specs, options.spec_version)
    return {spec.name: spec.suite(replace(options, spec_version=named.get(spec.name))) for spec in specs}


def named_versions(specs: Sequence[Spec], version: str | None) -> dict[str, str]:
    """The version that `--spec-version` names, for those of the specs that have it. At least one must."""
    if version is None:
        return {}
    bare = version.removeprefix("v")
    if named := {spec.name: bare for spec in specs if spec.reads(bare)}:
        return named
    known = "; ".join(f"{spec.name} {', '.join(spec.versions)}" for spec in specs)
    raise CannotRun(f"--spec-version {version}: the kit has no edition of that version. It has {known}.")


def _files_under(path: Path, specs: Specs) -> dict[str, Sequence[Path]]:
    try:
        path.stat()
        files = {name: spec.discover(path) for name, spec in specs.items()}
    except OSError as error:
        raise CannotRun(f"{error.filename or path}: {error.strerror}") from None
    if not any(files.values()):
        raise CannotRun(f"{path}: no case found. Give a spec checkout, a folder of fixtures, a fixture or a manifest.")
    return files


def load_file(spec: str, suite: Suite, file: Path) -> Sequence[AnyCase]:
    """The cases of one file, each with its version. Their ids may recur in other files."""
    try:
        version, notice = astuple(suite.version_of(file))
        return [replace(case, spec_version=case.spec_version or version, notice=notice) for case in suite.load(file)]
    except CannotRun:
        raise
    except Exception as crash:  # A fault of the loader or of a plug-in must not cost the other files their run.
        error = CaseError(Category.INTERNAL, f"the loader raised {crash!r}")
        return [BrokenCase(id=file.as_posix(), spec=spec, group=spec, file=str(file), line=1, error=error)]


def with_unique_ids(cases: Sequence[Listed]) -> list[Listed]:
    """An id that comes again in another version has that version after `@`. Any other repeat is numbered."""
    seen = Counter[str]()
    first_versions: dict[str, str] = {}
    unique = []
    for case in cases:
        if first_versions.setdefault(case.id, case.spec_version) != case.spec_version:
            case = replace(case, id=f"{case.id}@{case.spec_version}")
        name = case.id
        while seen[name]:
            seen[case.id] += 1
            name = f"{case.id}#{seen[case.id]}"
        seen[name] = 1
        unique.append(case if name == case.id else replace(case, id=name))
    return unique
