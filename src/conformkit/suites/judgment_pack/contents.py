"""What `diff` compares of a manifest's rows: the parsed documents, and what is expected of them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import msgspec
from msgspec import UNSET

from conformkit.changes.contents import CaseContent
from conformkit.changes.edits import Edit
from conformkit.jps import carrier
from conformkit.jps.limits import DEFAULT_LIMITS
from conformkit.jps.values import plain
from conformkit.runner.cases import AnyCase, Case
from conformkit.runner.driver import Json
from conformkit.suites.judgment_pack.judge import LAYERS, comparable
from conformkit.suites.judgment_pack.load import Group
from conformkit.suites.judgment_pack.release import portable
from conformkit.suites.judgment_pack.scenario import Scenario

# The members of an expectation, as a manifest spells them. A row has one of the outcomes, and may add the others.
_OUTCOMES = {"result": "expectedResult", "disposition": "expectedDisposition", "error_class": "expectedErrorClass"}
_DETAILS = {
    "phase": "expectedErrorPhase",
    "diagnostics": "expectedDiagnostics",
    "advisories": "expectedAdvisories",
    "target": "expectedHandoffTarget",
}
_UNWRITTEN = ("lines", "configured", "is_extended")


@dataclass(frozen=True, kw_only=True)
class _RowContent(CaseContent):
    def is_weakened_by(self, edit: Edit, newer: CaseContent) -> bool:
        """A disposition is matched exactly (§8.3), so one with fewer members is another, and no weaker."""
        outcome = next((name for name in _OUTCOMES.values() if name in self.written), None)
        if edit.old_path == ("layer",) and self.written.get(outcome) == newer.written.get(outcome) == "valid":
            return LAYERS.index(edit.new) < LAYERS.index(edit.old)
        return super().is_weakened_by(edit, newer) and edit.old_path[0] != outcome and outcome in newer.written


def row_contents(cases: Sequence[AnyCase]) -> list[CaseContent]:
    """The rows of one manifest. If any of them is of a release, the manifest is that release, and frozen (§3.4.1)."""
    release = next((case.spec_version for case in cases if case.group == Group.RELEASED), "")
    return [
        _content(case, release) if isinstance(case, Case) else CaseContent(case=case, release=release) for case in cases
    ]


def _content(case: Case, release: str) -> CaseContent:
    task = msgspec.structs.asdict(msgspec.convert(case.scenario, Scenario))
    inputs = {name: _parsed(value) for name, value in task.items() if value is not None}
    inputs["supported_extensions"] = sorted(task["supported_extensions"])
    stated = msgspec.to_builtins(case.expectation)
    expected = {
        (_OUTCOMES | _DETAILS).get(name, name): value
        for name, value in stated.items()
        if name not in _UNWRITTEN and (value or name == "target" or (name == "advisories" and value is not None))
    }
    written = inputs | {name: _as_judged(name, value) for name, value in expected.items()}
    return _RowContent(case=case, written=written, assertions=[(name,) for name in expected], release=release)


def _parsed(value: object) -> Json:
    """A document that is not JSON is compared as text, since its fault may lie in any byte."""
    if not isinstance(value, bytes):
        return value
    with suppress(carrier.CarrierError):
        return plain(carrier.read(value, DEFAULT_LIMITS))
    return portable(value).decode(errors="backslashreplace")


def _as_judged(path: str, value: Json) -> Json:
    if isinstance(value, dict):
        return {name: _as_judged(f"{path}.{name}", member) for name, member in value.items() if member is not UNSET}
    return comparable(path, list(value) if isinstance(value, tuple) else value)
