"""The three forms of a fixture (§4.1 to §4.3), reduced to a list of written cases."""

import re

from msgspec import Struct

from conformkit.runner.driver import Json
from conformkit.runner.results import Category
from conformkit.suites.openarmature.document import Document
from conformkit.suites.openarmature.problems import FixtureError, KeyPath, Problem
from conformkit.suites.openarmature.scenario import SPEC_VERSION

_VERSION = re.compile(r"v?([0-9]{1,9})\.([0-9]{1,9})\.([0-9]{1,9})")


class WrittenCase(Struct, frozen=True):
    """One case before it is split. `shared` has the keys beside `cases:`, which apply to each case of the file."""

    document: Document
    root: KeyPath
    own: dict[str, Json]
    shared: dict[str, Json] = {}
    name: str | None = None

    @property
    def line(self) -> int:
        return self.document.locate(self.root).line if self.root else 1


def problem_at(document: Document, path: KeyPath, category: Category, message: str) -> Problem:
    mark = document.locate(path)
    return Problem(category, message, mark.line, mark.column)


def written_cases(document: Document) -> list[WrittenCase]:
    data = document.data
    if not isinstance(data, dict):
        raise _invalid(document, (), "A fixture is a mapping of directives.")
    check_version(document, data, ())
    if "cases" not in data:
        return [WrittenCase(document, (), data)]
    if not isinstance(data["cases"], list) or not data["cases"]:
        raise _invalid(document, ("cases",), "`cases` must list at least one case.")
    shared = {key: value for key, value in data.items() if key != "cases"}
    return [_listed_case(document, index, own, shared) for index, own in enumerate(data["cases"])]


def check_version(document: Document, directives: dict[str, Json], at: KeyPath) -> None:
    """§4.4. It comes first, since a newer fixture's directives would only be reported as unknown."""
    if "conformance_version" not in directives:
        return
    path, declared = (*at, "conformance_version"), directives["conformance_version"]
    if (version := _parse_version(declared)) is None:
        message = f'`conformance_version` must be a version such as "{SPEC_VERSION}", but is `{declared}`.'
        raise _invalid(document, path, message)
    if version > (_parse_version(SPEC_VERSION) or ()):
        message = (
            f"The fixture needs v{declared.lstrip('v')}, and this kit implements v{SPEC_VERSION}. Upgrade the kit."
        )
        raise FixtureError(problem_at(document, path, Category.VERSION_UNSUPPORTED, message))


def _parse_version(text: Json) -> tuple[int, ...] | None:
    match = _VERSION.fullmatch(text) if isinstance(text, str) else None
    return tuple(map(int, match.groups())) if match else None


def _listed_case(document: Document, index: int, own: Json, shared: dict[str, Json]) -> WrittenCase:
    root = ("cases", index)
    if not isinstance(own, dict):
        raise _invalid(document, root, "Each item of `cases` must be a mapping of directives.")
    check_version(document, own, root)
    name = own.get("name")
    return WrittenCase(document, root, own, shared, name if isinstance(name, str) else f"#{index + 1}")


def _invalid(document: Document, path: KeyPath, message: str) -> FixtureError:
    return FixtureError(problem_at(document, path, Category.SCHEMA_INVALID, message))
