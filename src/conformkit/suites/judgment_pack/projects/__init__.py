"""Projects of the `jpack` runtime: a `jpack.json` that names packs, and a matrix of rows for each.

Discovery is all that this module holds, since every run pays for it.
"""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

CONFIGURATION = "jpack.json"

_A_CONFIGURATION = re.compile(rb'"configVersion"\s*:').search
_A_MATRIX = re.compile(rb'"(?:graphM|m)atrixVersion"\s*:').search
_A_MANIFEST = re.compile(rb'"(?:pack|packText|packBase64|expectedResult)"\s*:').search
_SNIFFED_BYTES = 2**20


def is_configuration(file: Path) -> bool:
    """One of another name, such as `jpack.staging.json`, counts only when it is named on the command line."""
    return file.name == CONFIGURATION or (bool(_A_CONFIGURATION(head := _head(file))) and b'"cases"' not in head)


def is_of_project(file: Path, pack: str | None) -> bool:
    """Whether a file is a configuration or a matrix, and no manifest. With a `pack` to hold it to, it is a matrix."""
    return pack is not None or is_configuration(file) or bool(_A_MATRIX(_head(file)) or configuration_of(file))


def configuration_of(matrix: Path) -> Path | None:
    """The nearest project that names this file."""
    candidates = (folder / CONFIGURATION for folder in matrix.resolve().parents)
    return next((each for each in candidates if matrix.resolve() in _matrices_of(each)), None)


def with_projects(manifests: Sequence[Path], configurations: Sequence[Path]) -> list[Path]:
    """Put each project in the place of its matrices. Like `jpack`, leave out those that it does not name."""
    named = {matrix for file in configurations for matrix in _matrices_of(file)}

    def is_projects(file: Path) -> bool:
        if not any(file.is_relative_to(each.parent) for each in configurations):
            return False
        return file.resolve() in named or (b'"facts"' in (head := _head(file)) and not _A_MANIFEST(head))

    return [*(file for file in manifests if not is_projects(file)), *configurations]


def _matrices_of(configuration: Path) -> Iterator[Path]:
    """Whatever is wrong with the file is reported when it is loaded."""
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        written = json.loads(_head(configuration))
        for entry in (*written["packs"].values(), *written.get("graphs", {}).values()):
            if name := entry.get("matrix", entry.get("rows")):
                yield (configuration.parent / name).resolve()


def _head(file: Path) -> bytes:
    with suppress(OSError):
        if file.is_file():
            with file.open("rb") as stream:
                return stream.read(_SNIFFED_BYTES)
    return b""
