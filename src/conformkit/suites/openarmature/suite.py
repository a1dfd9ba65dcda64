"""OpenArmature as the runner sees it."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from conformkit.runner.cases import BrokenCase, Case, LoadOptions
from conformkit.runner.findings import Finding, Rule

SUFFIXES = (".yaml", ".yml")


def discover(path: Path) -> Sequence[Path]:
    """In a spec checkout, the files of the `conformance` folders (§8.1). In any other folder, every YAML file."""
    if not path.is_dir():
        return [path] if path.suffix.lower() in SUFFIXES else []
    folders = [each for each in path.glob("spec/*/conformance") if each.is_dir()] if _is_checkout(path) else [path]
    return sorted(file for folder in folders for file in _yaml_files(folder))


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


def _yaml_files(root: Path) -> Iterator[Path]:
    """Hidden ones are left out. A folder that cannot be read is an error, so that its cases cannot go missing."""
    for entry in os.scandir(root):
        if entry.name.startswith("."):
            continue
        if entry.is_dir(follow_symlinks=False):
            yield from _yaml_files(root / entry.name)
        elif entry.name.lower().endswith(SUFFIXES) and not entry.is_dir():
            yield root / entry.name
