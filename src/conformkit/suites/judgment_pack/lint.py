"""Checks on manifests. The validator is used, but nothing is evaluated."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec
from msgspec import UNSET, Struct, UnsetType

from conformkit.jps import ErrorClass, EvaluationError, validate
from conformkit.jps.document import ANNOTATIONS
from conformkit.jps.shapes import Shape, String, anything, array, record, text
from conformkit.jps.structure import EXTENSION_NAME, LOCAL_ID
from conformkit.runner.findings import Finding
from conformkit.suites.judgment_pack import legality, rules
from conformkit.suites.judgment_pack.manifest import (
    BrokenRow,
    Manifest,
    PathError,
    Row,
    read_inside,
)
from conformkit.suites.judgment_pack.relations import Pair, own_form_faults, pair_faults
from conformkit.suites.judgment_pack.release import portable, release_of
from conformkit.suites.judgment_pack.rows import EVIDENCE_STATES, DocumentCase, EvaluationRow
from conformkit.suites.judgment_pack.scenario import Evaluate

_ERROR_CLASS = String(
    "ERROR-CLASS",
    f"{', '.join(ErrorClass)} or a reverse-domain name",
    lambda name: name in tuple(ErrorClass) or not EXTENSION_NAME(name),
)
_SUPPORTED = String(
    "EXTENSION-NAME",
    f'a reverse-domain name outside "org.judgmentpack.", or "{ANNOTATIONS}"',
    lambda name: name == ANNOTATIONS or not EXTENSION_NAME(name),
)
_ANY_ROW: dict[str, Shape] = {
    "id": LOCAL_ID,
    "supportedExtensions": array(_SUPPORTED),
    "expectedErrorClass": _ERROR_CLASS,
}
_PUBLISHED_ROW = record(
    {
        "id": LOCAL_ID,
        "origin": text,
        "pack": String("PACK", '"packs/NAME.json"', re.compile(r"packs/[a-z0-9][a-z0-9-]*\.json").fullmatch),
        "facts": anything,
        "supportedExtensions": _ANY_ROW["supportedExtensions"],
        "focus": text,
        "specSection": String("SECTION", 'a section such as "§8.4"', lambda section: section.startswith("§")),
    },
    {
        "evidenceAvailability": EVIDENCE_STATES,
        "expectedErrorClass": _ERROR_CLASS,
        **dict.fromkeys(("expectedDisposition", "expectedErrorPhase", "workBudget"), anything),
    },
)
_OWN_ROW = record(
    {},
    dict.fromkeys(EvaluationRow.__struct_encode_fields__ + DocumentCase.__struct_encode_fields__, anything) | _ANY_ROW,
)


class _Relations(Struct, frozen=True, rename="camel"):
    pairs: tuple[Pair, ...] = ()
    own_evaluation_form: tuple[str, ...] | UnsetType = UNSET


def lint_manifests(manifests: Sequence[Manifest]) -> Iterator[Finding]:
    for manifest in manifests:
        yield from _lint_manifest(manifest)
    yield from _duplicate_ids(manifests)
    yield from _unused_packs(manifests)


def _lint_manifest(manifest: Manifest) -> Iterator[Finding]:
    file, release = str(manifest.file), release_of(manifest)
    for line, change in release.changes(manifest) if release else ():
        yield rules.RELEASE_CHANGED.at(file, line, change)
    yield from _lint_header(manifest)
    if manifest.kind == "staged":
        yield from _lint_staging(manifest)
    shape = _PUBLISHED_ROW if release or manifest.kind == "staged" else _OWN_ROW
    for row in manifest.rows:
        if isinstance(row, BrokenRow):
            rule = rules.PACK_PATH if isinstance(row.error, PathError) else rules.SHAPE
            yield rule.at(file, row.error.line, f"{row.id}: {row.error}")
            continue
        for fault in shape(row.written):
            member = ".".join(map(str, fault.path))
            yield rules.SHAPE.at(file, row.lines.get(member, row.lines[""]), f"{row.id}: {member}: {fault.message}")
        yield from _lint_expectation(file, row)
    yield from _several_faults(manifest)


def _lint_expectation(file: str, row: Row) -> Iterator[Finding]:
    if isinstance(row.entry, DocumentCase):
        yield from _lint_document(file, row, row.entry)
    elif isinstance(row.scenario, Evaluate):
        yield from _lint_evaluation(file, row, row.entry, row.scenario)


def _lint_document(file: str, row: Row, case: DocumentCase) -> Iterator[Finding]:
    if case.expected_result == "valid" and (case.expected_diagnostic or case.expected_diagnostics):
        line = row.lines.get("expectedDiagnostics") or row.lines["expectedDiagnostic"]
        yield rules.SHAPE.at(file, line, f"{row.id}: a valid document has no diagnostic")
    elif (listed := case.expected_diagnostics) and (listed[0] != case.expected_diagnostic or len(set(listed)) < 2):
        message = f"{row.id}: `expectedDiagnostics` lists two or more findings, and `expectedDiagnostic` is the first"
        yield rules.SHAPE.at(file, row.lines["expectedDiagnostics"], message)
    task = row.scenario
    found = validate(task.pack, supported_extensions=task.supported_extensions, supported_versions=[task.version])
    if case.expectation(row.lines).judge({"result": found.result, "layer": found.layer.value}).failures:
        message = f"{row.id}: the document is {found.result} at the {found.layer} layer"
        yield rules.DOCUMENT_RESULT.at(file, row.lines["expectedResult"], message)
    elif case.expected_advisories is not None:
        for fault in legality.advisory_faults(case.expectation(row.lines), task):
            yield rules.ADVISORIES.at(file, row.lines["expectedAdvisories"], f"{row.id}: {fault}")


def _lint_evaluation(file: str, row: Row, entry: EvaluationRow, scenario: Evaluate) -> Iterator[Finding]:
    expected = entry.expected_error_class
    line = row.lines.get("expectedErrorClass") or row.lines["expectedDisposition"]
    yield from _lint_phase(file, row, entry)
    try:
        pack = legality.admitted_pack(scenario)
    except EvaluationError as refusal:
        if expected != refusal.error_class and legality.is_portable(refusal):
            message = f"{row.id}: expects {expected or 'a disposition'}, but its inputs call for {refusal}"
            yield rules.ERROR_CLASS.at(file, line, message)
        return
    if expected in legality.ADMISSION_CLASSES:
        yield rules.ERROR_CLASS.at(file, line, f"{row.id}: expects {expected}, but nothing refuses its inputs")
    if entry.expected_disposition is not UNSET:
        for fault in legality.disposition_faults(entry.expected_disposition, pack):
            yield rules.ILLEGAL_DISPOSITION.at(file, line, f"{row.id}: {fault}")


def _lint_phase(file: str, row: Row, entry: EvaluationRow) -> Iterator[Finding]:
    expected, phase = entry.expected_error_class, entry.expected_error_phase
    due = "preflight" if expected in legality.ADMISSION_CLASSES else "evaluation"
    if expected in tuple(ErrorClass) and phase not in (UNSET, due):
        message = f"{row.id}: {expected} belongs to the {due} phase, not to {phase}"
        yield rules.ERROR_CLASS.at(file, row.lines["expectedErrorPhase"], message)


def _several_faults(manifest: Manifest) -> Iterator[Finding]:
    for row in {row.scenario.pack: row for row in reversed(manifest.sound_rows)}.values():
        meant = row.entry.expected_diagnostics if isinstance(row.entry, DocumentCase) else ()
        if len(faults := legality.pack_faults(row.scenario)) > max(len(meant), 1):
            message = f"{row.id}: its pack fails for {len(faults)} reasons: {'; '.join(map(str, faults[:3]))}"
            yield rules.SEVERAL_FAULTS.at(str(manifest.file), row.lines[""], message)


def _lint_header(manifest: Manifest) -> Iterator[Finding]:
    file, lines, edition, rows = str(manifest.file), manifest.lines, manifest.edition, manifest.sound_rows
    if objections := {name: said for name in manifest.header if (said := edition.objection_to(name))}:
        yield from (rules.SHAPE.at(file, lines[name], said) for name, said in objections.items())
        return
    try:
        header = msgspec.convert(manifest.header, _Relations)
    except msgspec.ValidationError as error:
        yield rules.SHAPE.at(file, lines["pairs" if "$.pairs" in str(error) else "ownEvaluationForm"], str(error))
        return
    for index, fault in pair_faults(header.pairs, {row.id: row for row in rows}, edition):
        yield rules.PAIR.at(file, lines[f"pairs.{index}"], fault)
    if header.own_evaluation_form is not UNSET:
        packs = {row.entry.pack_file: row.scenario.pack for row in rows if row.entry.pack_file}
        for fault in own_form_faults(header.own_evaluation_form, packs, edition):
            yield rules.OWN_FORM.at(file, lines["ownEvaluationForm"], fault)


def _lint_staging(manifest: Manifest) -> Iterator[Finding]:
    file = str(manifest.file)
    if "suiteVersion" in manifest.header:
        yield rules.STAGED_VERSION.at(file, 1, "a staged file has a `suiteVersion`, so a claim could cite it")
    for name, row in {row.entry.pack_file: row for row in manifest.sound_rows}.items():
        released = _released_pack(manifest, name) if name else None
        if released is not None and portable(released) != portable(row.scenario.pack):
            yield rules.STAGED_COPY.at(file, row.lines["pack"], f"{name} differs from the released pack of that name")


def _released_pack(staged: Manifest, name: str) -> bytes | None:
    try:
        return read_inside(staged.file.resolve().parent.parent, name)
    except PathError:
        return None


def _duplicate_ids(manifests: Sequence[Manifest]) -> Iterator[Finding]:
    """Staged rows will join the manifest above them, so the two share their ids."""
    first: dict[tuple[Path, str], str] = {}
    for manifest in manifests:
        file = manifest.file.resolve()
        corpus = file.parent.with_name("manifest.json") if manifest.kind == "staged" else file
        for row in manifest.sound_rows:
            if (corpus, row.id) in first:
                message = f"the id {row.id} is already used at {first[corpus, row.id]}"
                yield rules.DUPLICATE_ID.at(str(manifest.file), row.lines["id"], message)
            first.setdefault((corpus, row.id), f"{manifest.file.name}:{row.lines['id']}")


def _unused_packs(manifests: Sequence[Manifest]) -> Iterator[Finding]:
    """Packs are looked for in each subfolder that a row takes one from."""
    homes = {manifest.file.parent for manifest in manifests}
    named = {
        manifest.file.parent / name
        for manifest in manifests
        for row in manifest.rows
        if isinstance(row.written, dict) and isinstance(name := row.written.get("pack", row.written.get("path")), str)
    }
    sound = (
        each.file.parent / row.entry.pack_file for each in manifests for row in each.sound_rows if row.entry.pack_file
    )
    for folder in sorted({file.parent for file in sound} - homes):
        for file in sorted(set(folder.glob("*.json")) - named):
            yield rules.UNUSED_PACK.at(str(file), 1, "no row uses this pack")
