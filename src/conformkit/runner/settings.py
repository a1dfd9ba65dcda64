"""Defaults from `[tool.conformkit]` in the nearest pyproject.toml."""

from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from conformkit.runner import tomltext
from conformkit.runner.cases import LoadOptions
from conformkit.runner.errors import CannotRun
from conformkit.runner.playing import DEFAULT_TIMEOUT
from conformkit.runner.storage import read_file


class Settings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, rename="kebab"):
    """Each key is named after the option whose default it gives."""

    paths: tuple[str, ...] = ()
    driver: str = "reference"
    jobs: Annotated[int, Meta(ge=1)] = 1
    timeout: Annotated[float, Meta(gt=0)] = DEFAULT_TIMEOUT
    known_failures: str | None = None
    errata: bool = True
    thorough: bool = False
    strict_homes: bool = False
    capability: str | None = None
    spec_version: str | None = None
    plugins: tuple[str, ...] = ()
    select: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()

    @property
    def load_options(self) -> LoadOptions:
        names = (name for name in LoadOptions.__struct_fields__ if name in self.__struct_fields__)
        return LoadOptions(**{name: getattr(self, name) for name in names})

    @property
    def reading_defaults(self) -> dict[str, object]:
        """The options without which a command could not read the project's fixtures."""
        return {"spec_version": self.spec_version, "plugins": self.plugins}


class _Tools(Struct, frozen=True):
    conformkit: Settings = Settings()


class _Project(Struct, frozen=True):
    tool: _Tools = _Tools()


def read_settings(folder: Path) -> Settings:
    """Look in `folder` and above. The paths in the table are relative to the file that holds it."""
    file = next((file for home in (folder, *folder.parents) if (file := home / "pyproject.toml").is_file()), None)
    # Another tool's file is not ours to refuse. One in UTF-16 that names us is, or its driver would go untested.
    if file is None or b"conformkit" not in read_file(file).replace(b"\0", b""):
        return Settings()
    document = tomltext.read(file)
    if "conformkit" in document:
        raise CannotRun(f"{file}: write [tool.conformkit], not [conformkit].")
    try:
        settings = msgspec.convert(document, _Project).tool.conformkit
    except msgspec.ValidationError as error:
        keys = ", ".join(Settings.__struct_encode_fields__)
        raise CannotRun(f"{file}: {error}. The keys of [tool.conformkit] are: {keys}.") from None
    home = Path() if file.parent == folder else file.parent
    known = settings.known_failures and str(home / settings.known_failures)
    return replace(settings, paths=tuple(str(home / path) for path in settings.paths), known_failures=known)
