"""OpenArmature: YAML fixtures, each split into a Scenario for the driver and an Expectation for the judge."""

import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from conformkit.runner.cases import LoadOptions
from conformkit.runner.driver import Driver, Json
from conformkit.runner.errors import CannotRun
from conformkit.runner.findings import Rule
from conformkit.runner.laws import Law
from conformkit.runner.planner import Planner
from conformkit.runner.specs import Engine, Spec, Suite
from conformkit.runner.versions import reaches
from conformkit.suites.openarmature.fixture.folders import fixtures_under
from conformkit.suites.openarmature.scenario import GATES, OLDEST, SPEC, VERSIONS, Scenario

if TYPE_CHECKING:
    from conformkit.audit.entry_points import EntryPoints
    from conformkit.audit.examiner import Examiner
    from conformkit.audit.faults import Fault
    from conformkit.compare import Comparer


_INSTALL_HERE = "the `openarmature` package is not installed. Run: pip install 'conformkit[openarmature]'"
_INSTALL_ELSEWHERE = (
    "the `openarmature` package needs Python 3.12 or later, and this is 3.11.\n"
    "Install Conformkit in such an environment, and there run: pip install 'conformkit[openarmature]'\n"
    "To use it from here: --driver 'exec:OTHER/bin/conformkit driver serve openarmature'"
)


def _open_official(_: str) -> Driver:
    if find_spec("openarmature") is None:
        raise CannotRun(_INSTALL_HERE if sys.version_info >= (3, 12) else _INSTALL_ELSEWHERE)
    from conformkit.drivers.in_process import InProcessDriver
    from conformkit.suites.openarmature.drivers import official

    return InProcessDriver(official.info(), {SPEC: official.play}, {SPEC: official.play_plan})


class OpenArmature(Spec):
    """The spec of LLM workflow graphs."""

    name = SPEC
    versions = VERSIONS
    gates = GATES
    ledger = Path(__file__).with_name("ledger")
    drivers = {"openarmature": _open_official}

    def reads(self, version: str) -> bool:
        """A version after the newest Edition is read under that one."""
        return reaches(version, OLDEST)

    def discover(self, path: Path) -> Sequence[Path]:
        return fixtures_under(path)

    def is_input(self, file: Path) -> bool:
        return bool(fixtures_under(file)) or (file.suffix == ".md" and file.with_suffix(".yaml").exists())

    def suite(self, options: LoadOptions) -> Suite:
        from conformkit.suites.openarmature.suite import FixtureSuite

        return FixtureSuite(options)

    def rules(self) -> Sequence[Rule]:
        from conformkit.suites.openarmature.lint.rules import RULES

        return RULES

    def engine(self) -> Engine:
        from conformkit.suites.openarmature.drivers.reference import CAPABILITIES, play, play_plan

        return Engine(CAPABILITIES, play, play_plan)

    def planner(self) -> Planner:
        from conformkit.suites.openarmature import planning

        return planning

    def examiner(self) -> "Examiner":
        from conformkit.suites.openarmature.audit import examination

        return examination

    def faults(self) -> Sequence["Fault"]:
        from conformkit.suites.openarmature.areas import AREAS

        return [fault for area in AREAS for fault in area.faults()]

    def entry_points(self) -> "EntryPoints":
        from importlib import import_module

        from conformkit.audit.entry_points import EntryPoints
        from conformkit.suites.openarmature.drivers.reference import MODULES

        # The player's probes, and its descriptions of errors, are no part of what a case does.
        packages = (import_module(module) for name, module in MODULES.items() if name != "errors")
        return EntryPoints(packages, lambda module: module.startswith(__name__) and not module.endswith(".probes"))

    def comparer(self, version: str) -> "Comparer":
        from conformkit.suites.openarmature.compare import GraphComparer
        from conformkit.suites.openarmature.edition import edition_of

        return GraphComparer(edition_of(version))

    def prose(self, path: Path) -> dict[str, Path]:
        files = (file for pattern in ("spec/*/spec.md", "*/spec.md", "spec.md") for file in sorted(path.glob(pattern)))
        return {file.resolve().parent.name: file for file in files}

    def laws(self) -> Sequence[Law]:
        from conformkit.suites.openarmature.areas import AREAS

        return [law for area in AREAS for checks in area.checks() for law in checks.laws]

    def schema(self, name: str, version: str) -> dict[str, Json] | Sequence[object]:
        from conformkit.suites.openarmature.edition import edition_of
        from conformkit.suites.openarmature.fixture.schema import fixture_schema
        from conformkit.suites.openarmature.observation import observation_type
        from conformkit.suites.openarmature.planning.reference import answer_schema, plan_schema

        if name == "fixture":
            return fixture_schema(edition_of(version))
        if name in ("plan", "answer"):
            return plan_schema() if name == "plan" else answer_schema()
        if name == "observation":
            return [observation_type(edition_of(version).channels)]
        return [Scenario] if name == "scenario" else ()
