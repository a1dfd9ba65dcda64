"""Judgment Pack: manifests of documents to validate and of rows to evaluate."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from conformkit.runner.cases import LoadOptions
from conformkit.runner.driver import Driver, Json
from conformkit.runner.findings import Rule
from conformkit.runner.laws import Law
from conformkit.runner.runs import Coverage
from conformkit.runner.specs import Engine, Spec, Suite
from conformkit.suites.judgment_pack.projects import is_of_project
from conformkit.suites.judgment_pack.scenario import SPEC, VERSIONS, Scenario
from conformkit.suites.judgment_pack.suite import ManifestSuite, is_manifest_or_pack, manifests_under

if TYPE_CHECKING:
    from conformkit.audit.entry_points import EntryPoints
    from conformkit.audit.examiner import Examiner
    from conformkit.audit.faults import Fault
    from conformkit.compare import Comparer


def _open_jpack(path: str) -> Driver:
    from conformkit.suites.judgment_pack.drivers.command_line import open_jpack

    return open_jpack(path)


def _open_configured(file: str) -> Driver:
    from conformkit.suites.judgment_pack.drivers.command_line import open_configured

    return open_configured(file)


class JudgmentPack(Spec):
    """The spec of JSON decision packs."""

    name = SPEC
    ledger = Path(__file__).with_name("ledger")
    versions = VERSIONS
    drivers = {"jpack": _open_jpack, "jpack:PATH": _open_jpack, "cli:FILE": _open_configured}

    def discover(self, path: Path) -> Sequence[Path]:
        return manifests_under(path)

    def is_input(self, file: Path) -> bool:
        return is_manifest_or_pack(file)

    def suite(self, options: LoadOptions) -> Suite:
        return ManifestSuite(options)

    def coverage(self, file: Path, options: LoadOptions) -> Iterable[Coverage]:
        if not is_of_project(file, options.pack):
            return ()
        from conformkit.suites.judgment_pack.projects.coverage import project_coverage

        return project_coverage(file, options.pack)

    def rules(self) -> Sequence[Rule]:
        from conformkit.suites.judgment_pack.rules import RULES

        return RULES

    def engine(self) -> Engine:
        from conformkit.suites.judgment_pack.drivers.reference import CAPABILITIES, play

        return Engine(CAPABILITIES, play)

    def examiner(self) -> "Examiner":
        from conformkit.suites.judgment_pack.audit import examination

        return examination

    def entry_points(self) -> "EntryPoints":
        from conformkit import jps
        from conformkit.audit.entry_points import EntryPoints

        return EntryPoints([jps], lambda module: module.startswith(f"{__name__}.drivers"))

    def faults(self) -> Sequence["Fault"]:
        from conformkit.suites.judgment_pack.faults import FAULTS

        return FAULTS

    def comparer(self, version: str) -> "Comparer":
        from conformkit.suites.judgment_pack.comparison import PackComparer
        from conformkit.suites.judgment_pack.edition import nearest

        return PackComparer(nearest(version))

    def laws(self) -> Sequence[Law]:
        from conformkit.suites.judgment_pack.judge import SORTED_SETS

        return (SORTED_SETS,)

    def prose(self, path: Path) -> dict[str, Path]:
        core = path / "spec" / "judgment-pack-core.md"
        return {"core": core} if core.is_file() else {}

    def schema(self, name: str, version: str) -> dict[str, Json] | Sequence[object]:
        from conformkit.suites.judgment_pack.observation import Evaluated, Validated

        types: dict[str, Sequence[object]] = {"scenario": [Scenario], "observation": [Validated, Evaluated]}
        return types.get(name, ())
