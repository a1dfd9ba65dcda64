"""Reading a project's `jpack.json`, or finding the pack of a matrix that is given alone."""

from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from conformkit.jps import carrier
from conformkit.jps.diagnostics import suggestion
from conformkit.jps.limits import DEFAULT_LIMITS
from conformkit.jps.values import describe
from conformkit.runner.results import Category
from conformkit.suites.judgment_pack.manifest import ManifestError, read_inside
from conformkit.suites.judgment_pack.projects import CONFIGURATION, configuration_of, is_configuration

_VERSIONS = tuple(map(str, range(1, 9)))


class _Written(Struct, frozen=True, kw_only=True, rename="camel"):
    """The members that are typed `Any` guide the runtime's other commands, and have no part in a test."""


_Part = TypeVar("_Part", bound=_Written)


class PackEntry(_Written, frozen=True, kw_only=True):
    path: str
    matrix: str | None = None
    expected_version: str | None = None
    description: Any = None
    facts: Any = None
    evidence: Any = None


class GraphEntry(_Written, frozen=True, kw_only=True):
    path: str
    rows: str | None = None
    description: Any = None


class _Configuration(_Written, frozen=True, kw_only=True):
    packs: dict[str, Any]
    graphs: dict[str, Any] = {}
    config_version: Any = None
    audit: Any = None
    require_reviewed: Any = None
    require_comparable_facts: Any = None


class Project(Struct, frozen=True):
    """Packs and graphs by name. Their paths start at `folder`, and cannot leave it unless it is None."""

    folder: Path | None
    packs: dict[str, PackEntry]
    graphs: dict[str, GraphEntry] = {}

    def locate(self, path: str) -> Path:
        return (self.folder or Path()) / path

    def read(self, path: str) -> bytes:
        if self.folder is None:
            return read_inside(Path(path).resolve().parent, Path(path).resolve().name)
        return read_inside(self.folder, path)


def read_project(file: Path, pack: str | None) -> Project:
    """The project in a configuration, or the part of one that a matrix is. Raises `ManifestError`.

    `pack` names the file to hold a matrix to, in place of the one that its project names.
    """
    if is_configuration(file):
        if pack is not None:
            raise ManifestError("a project names its own packs; `--pack` goes with one matrix")
        return _read_configuration(file)
    if pack is not None:
        return Project(None, {Path(pack).name.partition(".")[0]: PackEntry(path=pack, matrix=str(file))})
    if (configuration := configuration_of(file)) is None:
        raise ManifestError(f"a matrix names no pack, and no {CONFIGURATION} names this one; give its pack with --pack")
    whole = _read_configuration(configuration)

    def is_this(path: str | None) -> bool:
        return path is not None and whole.locate(path).resolve() == file.resolve()

    packs = {name: entry for name, entry in whole.packs.items() if is_this(entry.matrix)}
    return Project(whole.folder, packs, {name: entry for name, entry in whole.graphs.items() if is_this(entry.rows)})


def _read_configuration(file: Path) -> Project:
    try:
        written = carrier.read(read_inside(file.resolve().parent, file.resolve().name), DEFAULT_LIMITS)
    except carrier.CarrierError as error:
        raise ManifestError(error.diagnostic.message, error.diagnostic.line or 1) from None
    require_version(written, "configVersion", _VERSIONS)
    root = _convert(written, _Configuration, file.name)
    packs = {name: _convert(entry, PackEntry, f"the pack {name}") for name, entry in root.packs.items()}
    graphs = {name: _convert(entry, GraphEntry, f"the graph {name}") for name, entry in root.graphs.items()}
    return Project(file.parent, packs, graphs)


def require_version(written: Any, member: str, known: tuple[str, ...]) -> None:
    """The runtime's files are closed, so a later version may mean anything."""
    if isinstance(written, dict) and (version := written.get(member, known[0])) not in known:
        message = f'`{member}` is {describe(version)}, and this kit knows the strings "{known[0]}" to "{known[-1]}"'
        raise ManifestError(message, category=Category.VERSION_UNSUPPORTED)


def _convert(written: Any, kind: type[_Part], subject: str) -> _Part:
    known = kind.__struct_encode_fields__
    for name in written if isinstance(written, dict) else ():
        if name not in known:
            message = f"{describe(name)} is not a member of {subject}{suggestion(name, known)}"
            raise ManifestError(message, category=Category.DIRECTIVE_UNKNOWN)
    try:
        return msgspec.convert(written, kind)
    except msgspec.ValidationError as error:
        raise ManifestError(f"{subject}: {error}") from None
