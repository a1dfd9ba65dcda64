"""What the audit needs of each spec. It is imported only when a case of that spec is met."""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Protocol, cast

from conformkit.audit.faults.fault import Fault
from conformkit.audit.results import Findings, Origin
from conformkit.runner.cases import Case
from conformkit.runner.driver import Json
from conformkit.suites import BUILTIN


class Examiner(Protocol):
    def examine(self, case: Case, observation: Json) -> Findings:
        """Try to make each check of the case fail. `observation` is one that it passes."""

    def origin(self, case: Case) -> Origin: ...


def examiner_of(spec: str) -> Examiner:
    return cast(Examiner, import_module(f"conformkit.audit.{spec.replace('-', '_')}"))


def faults_of(spec: str) -> Sequence[Fault]:
    faults: Sequence[Fault] = import_module(f"conformkit.audit.faults.{spec.replace('-', '_')}").FAULTS
    return faults


def origin_of(case: Case) -> Origin:
    if Path(case.file).resolve().is_relative_to(BUILTIN.resolve()):
        return Origin.BUILT_IN
    return examiner_of(case.spec).origin(case)
