"""The one evaluator-conformance claim that §3.4.1 allows, and what blocks it."""

import re
from collections.abc import Collection, Iterator, Mapping

from msgspec import Struct

from conformkit.runner.results import Verdict
from conformkit.suites.judgment_pack.release import Release

ERRATA_FILE = "errata.md"

_NOT_PROSE = re.compile(r"<!--.*?-->|```.*?```", re.DOTALL)
_VERSION = re.compile(r"\b\d+\.\d+\.\d+(?:-[a-z]+)?")
_DATE = re.compile(r"\b\d{4}-\d\d-\d\d\b")
_WORD = re.compile(r"[A-Za-z0-9-]+")


class Erratum(Struct, frozen=True):
    row: str
    issued: str


def read_errata(markdown: str, release: Release) -> list[Erratum]:
    """§3.4: an erratum names the suite version (its section's heading may), one row, and the date of issue.

    The first row that an entry names is the one that it marks; any other is only mentioned.
    """
    errata = {}
    for section in re.split(r"^(?=##? )", _NOT_PROSE.sub("", markdown), flags=re.MULTILINE):
        heading, _, body = section.partition("\n")
        for entry in _entries(body, release.rows):
            version = _VERSION.search(entry) or _VERSION.search(heading)
            if version and version[0] == release.version and (erratum := _erratum(entry, release.rows)):
                errata[erratum.row] = erratum
    return list(errata.values())


def _entries(body: str, rows: Collection[str]) -> Iterator[str]:
    """An entry is a subsection, a paragraph, or one line of a table or a list."""
    for block in re.split(r"^(?=###)" if "\n###" in f"\n{body}" else r"\n\s*\n", body, flags=re.MULTILINE):
        items = [line for line in block.splitlines() if line.startswith(("|", "- ", "* ")) and _erratum(line, rows)]
        yield from items if items and not block.startswith("###") else [block]


def _erratum(entry: str, rows: Collection[str]) -> Erratum | None:
    row, date = next((word for word in _WORD.findall(entry) if word in rows), None), _DATE.search(entry)
    return Erratum(row, date[0]) if row and date else None


def blockers(
    target: str, release: Release, verdicts: Mapping[str, Verdict], errata: Collection[Erratum]
) -> Iterator[str]:
    """Each reason why an implementation of the version `target` can make no claim against the release."""
    if target != release.version:
        targeted = target or "no version of Judgment Pack"
        remedy = "; if it implements that too, name it with --spec-version" if target else ""
        yield f"the driver targets {targeted}, and the corpus is for {release.version}{remedy}"
    excused = {erratum.row for erratum in errata}
    for row in release.rows:
        if row in excused or (verdict := verdicts.get(row)) is Verdict.PASSED:
            continue
        if verdict is Verdict.FAILED:
            yield f"the row {row} failed, and {ERRATA_FILE} has no erratum for it"
        else:
            yield f"the run is partial: the row {row} {f'is `{verdict}`' if verdict else 'was not run'}"


def write_claim(
    implementation: str, release: Release, verdicts: Mapping[str, Verdict], errata: Collection[Erratum]
) -> Iterator[str]:
    version, total = release.version, len(release.rows)
    passed = sum(verdicts.get(row) is Verdict.PASSED for row in release.rows)
    yield f"{implementation} claims evaluator conformance (§3.4) to Judgment Pack Core, specVersion {version}."
    yield f"It ran the evaluation corpus of suiteVersion {version}. Results: {passed} of {total} rows passed."
    if errata:
        yield "Every row of that corpus version passed, other than these, which project-issued errata mark defective:"
    else:
        yield "Every row of that corpus version passed."
    for erratum in errata:
        yield f"  {erratum.row} (conformance/evaluation/{ERRATA_FILE}, suiteVersion {version}, issued {erratum.issued})"
    yield "The claim is about the implementation. It says nothing of any pack, facts, evidence or deployment (§3.5)."
