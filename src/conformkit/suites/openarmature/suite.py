"""OpenArmature as the runner sees it."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from conformkit.runner.cases import BrokenCase, Case, LoadOptions
from conformkit.runner.findings import Finding, Rule

SUFFIXES = (".yaml", ".yml")


def discover(path: Path) -> Sequence[Path]:
    """In a spec checkout, the files of the `conformance` folders (§8.1). In any other folder, every YAML file."""
    if not path.is_dir():
        return [path] if path.suffix.lower() in SUFFIXES else []
    folders = list(path.glob("spec/*/conformance")) if _is_checkout(path) else [path]
    files = (file for folder in folders for file in folder.rglob("*") if file.suffix.lower() in SUFFIXES)
    return sorted(file for file in files if not file.is_dir() and not _is_hidden(file.relative_to(path)))


def load(file: Path, options: LoadOptions) -> Sequence[Case | BrokenCase]:
    from conformkit.suites.openarmature.load import load

    return load(file, options)


def lint(files: Sequence[Path], options: LoadOptions) -> Iterable[Finding]:
    from conformkit.suites.openarmature.lint import lint_files

    return lint_files(files, options)


def rules() -> Sequence[Rule]:
    from conformkit.suites.openarmature.lint.rules import RULES

    return RULES


def _is_checkout(path: Path) -> bool:
    """A spec repository, of either spec, has YAML files that are no fixtures, such as its site's settings."""
    return any(path.glob("spec/*/conformance")) or any(path.glob("spec/*.md"))


def _is_hidden(path: Path) -> bool:
    return any(part.startswith(".") for part in path.parts)
