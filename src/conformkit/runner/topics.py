"""What `explain` shows."""

from collections.abc import Iterable
from pathlib import Path
from typing import Protocol

from msgspec import Struct

from conformkit.runner.findings import Rule
from conformkit.runner.laws import Law
from conformkit.runner.results import Category


class Definition(Struct, frozen=True):
    """The whole passage that defines a name. `home` names its section of the prose, or the notes that it is among."""

    home: str
    file: str
    line: int
    text: str
    is_note: bool = False
    is_comment: bool = False


class Topic(Struct, frozen=True):
    """One meaning of a name. Each fact is a label and a text, which may have several lines.

    `definitions` are the suite's own: the one in its prose, and those in its notes.
    """

    name: str
    kind: str
    summary: str
    facts: dict[str, str] = {}
    definitions: tuple[Definition, ...] = ()


class Glossary(Protocol):
    """The names that one spec gives a meaning."""

    def names(self) -> set[str]:
        """All of them, for suggestions."""

    def topics(self, name: str) -> list[Topic]:
        """Each meaning of the name."""

    def claimants(self, name: str) -> list[Path]:
        """The files that make a claim of this name, and so can give it a witness."""


class FixedGlossary:
    """A glossary of topics that are written out, and take nothing from a suite."""

    def __init__(self, topics: Iterable[Topic]) -> None:
        self._topics = list(topics)

    def names(self) -> set[str]:
        return {topic.name for topic in self._topics}

    def topics(self, name: str) -> list[Topic]:
        return [topic for topic in self._topics if topic.name == name]

    def claimants(self, name: str) -> list[Path]:
        return []


# Each category's cause, and what to do about it.
_CATEGORIES = {
    Category.DIRECTIVE_UNKNOWN: (
        "A key is defined neither in §5 of the adapter spec nor in a harness note of the fixture's directory (§8.2).",
        "Mend the spelling, or define the directive in the directory's README.md or in a fixture's header comment.",
    ),
    Category.SCHEMA_INVALID: (
        "The file is not valid YAML or JSON, lacks a required key, or has a value of the wrong shape (§9).",
        "`conformkit lint` lists such faults with their lines.",
    ),
    Category.VERSION_UNSUPPORTED: (
        "The fixture was written for a later version of its spec than the kit implements (§4.4).",
        "Upgrade the kit.",
    ),
    Category.PRIMITIVE_MISSING: (
        "The fixture names a store, or a directive that its suite defines, and nothing provides it (§9).",
        "Name a store that exists, or supply the directive with `--plugin MODULE`.",
    ),
    Category.DRIVER_CRASHED: (
        "The driver exited or raised while it played the case.",
        "The message has its last words. `conformkit driver check` tries a driver step by step.",
    ),
    Category.DRIVER_TIMEOUT: (
        "The driver did not answer in time, or the case recorded more than the limit.",
        "Look for a graph that never ends, or raise `--timeout`.",
    ),
    Category.DRIVER_PROTOCOL: (
        "The driver's answer was not in the form that is due.",
        "`conformkit schema protocol` prints the messages, and `schema answer` what one carries for a Plan, or `schema"
        " observation` for a Scenario. `conformkit driver show` prints a right answer to one case.",
    ),
    Category.INTERRUPTED: ("The run was stopped before the case finished.", "Run it again."),
    Category.INTERNAL: ("A loader, a judge or a plug-in raised.", "Unless the plug-in is yours, please report it."),
}

CATEGORY_TOPICS = tuple(
    Topic(category.value, "error category", cause, {"remedy": remedy})
    for category, (cause, remedy) in _CATEGORIES.items()
)


def rule_topic(rule: Rule, spec: str) -> Topic:
    return Topic(rule.name, f"lint rule for {spec}", rule.help, {"severity": rule.severity.value, "hint": rule.hint})


def law_topic(law: Law, spec: str) -> Topic:
    return Topic(law.name, f"law of {spec}", law.help, {"home": law.section})
