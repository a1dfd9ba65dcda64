"""The toy spec's loader, judge and linter."""

import json
from dataclasses import dataclass

from msgspec import UNSET

from conformkit.changes.contents import CaseContent, Contents
from conformkit.runner import BrokenCase, Case, CaseError, Category, Failure, Judgment, Unchecked
from conformkit.runner.findings import Rule, Severity
from conformkit.runner.topics import FixedGlossary, Topic
from conformkit.runner.versions import SuiteVersion

RULES = {
    severity: Rule(f"toy_{severity}", severity, "Asked for.", f"Stop asking for {severity}s.") for severity in Severity
}


@dataclass
class Expected:
    fields: dict

    def judge(self, observation):
        observed = {key: observation.get(key, UNSET) for key in self.fields}
        failures = [Failure(key, 2, want, observed[key]) for key, want in self.fields.items() if observed[key] != want]
        return Judgment(tuple(failures), () if self.fields else (Unchecked("expected", 2, "it asserts nothing"),))


class ToySuite:
    def version_of(self, file):
        return SuiteVersion("1")

    def load(self, file):
        place = {"spec": "toy", "group": file.stem, "file": str(file), "line": 1}
        if not file.read_text():
            return [BrokenCase(id=file.stem, error=CaseError(Category.SCHEMA_INVALID, "it is empty"), **place)]
        return [
            Case(
                id=f"{file.stem}::{name}",
                scenario=case["scenario"],
                expectation=Expected(case["expected"]),
                needs=frozenset(case.get("needs", ["echo"])),
                errata=tuple(case.get("errata", ())),
                **place,
            )
            for name, case in json.loads(file.read_text()).items()
        ]

    def lint(self, files):
        for file in files:
            for line, (severity, subject) in enumerate(json.loads(file.read_text()), 1):
                yield RULES[severity].at(str(file), line, f"about {subject}", subject=subject)

    def contents(self, files):
        written = {
            f"{file.stem}::{name}": case for file in files for name, case in json.loads(file.read_text()).items()
        }
        cases = (case for file in files for case in self.load(file))
        return Contents(
            [CaseContent(case=case, written=written[case.id], assertions=[("expected",)]) for case in cases]
        )

    def glossary(self, files):
        return FixedGlossary([Topic("say", "toy directive", "What the driver echoes.")])
