"""What a linter reports."""

from enum import StrEnum

from msgspec import Struct


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    NOTE = "note"


class Finding(Struct, frozen=True):
    """`subject` names what the finding is about. Findings that share a rule and a subject may be shown as one."""

    rule: str
    severity: Severity
    file: str
    line: int
    message: str
    hint: str = ""
    subject: str = ""


class Rule(Struct, frozen=True):
    name: str
    severity: Severity
    help: str
    hint: str

    def at(self, file: str, line: int, message: str, *, subject: str = "") -> Finding:
        return Finding(self.name, self.severity, file, line, message, self.hint, subject)
