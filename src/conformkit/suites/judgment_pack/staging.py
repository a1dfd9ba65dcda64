"""A Scenario and an answer, written out as a manifest of one row."""

import base64
from contextlib import suppress

import msgspec
from msgspec import Raw

from conformkit.jps import carrier
from conformkit.jps.limits import DEFAULT_LIMITS
from conformkit.jps.shapes import Shape, anything
from conformkit.runner.driver import Json
from conformkit.suites.judgment_pack.rows import EVIDENCE_STATES
from conformkit.suites.judgment_pack.scenario import Evaluate, Scenario

_FOCUS = "two implementations answered these inputs differently"


def stage_case(task: Scenario, answer: Json, name: str) -> dict[str, bytes]:
    """A row in the published format is staged. One that needs raw text stays a row of the user's own."""
    pack = f"packs/{name}.json"
    described = {"supportedExtensions": task.supported_extensions, "focus": _FOCUS}
    if not isinstance(task, Evaluate):
        row = {"id": name, "path": pack, "layer": answer["layer"], "expectedResult": answer["result"], **described}
        manifest = {"specVersion": task.version, "cases": [row]}
        return {"manifest.json": _pretty(msgspec.json.encode(manifest)), pack: _pretty(task.pack)}
    row = {"id": name, "origin": "conformkit-compare", "pack": pack, **_inputs(task), **described, **_expected(answer)}
    is_published = not any(member.endswith(("Text", "Base64")) for member in row)
    header = {"status": "staged", "stagedAfter": task.version} if is_published else {"specVersion": task.version}
    return {"cases.json": _pretty(msgspec.json.encode({**header, "cases": [row]})), pack: _pretty(task.pack)}


def _inputs(task: Evaluate) -> dict[str, Json]:
    members = _carried(task.facts, "facts", "facts", anything)
    if task.evidence is not None:
        members |= _carried(task.evidence, "evidence", "evidenceAvailability", EVIDENCE_STATES)
    return members | ({"workBudget": task.work_budget} if task.work_budget else {})


def _carried(document: bytes, name: str, embedded_name: str, embeddable: Shape) -> dict[str, Json]:
    with suppress(carrier.CarrierError, msgspec.DecodeError):
        if not embeddable(carrier.read(document, DEFAULT_LIMITS)):
            return {embedded_name: msgspec.json.decode(document, type=Raw)}
    try:
        return {f"{name}Text": document.decode()}
    except UnicodeDecodeError:
        return {f"{name}Base64": base64.b64encode(document).decode()}


def _expected(answer: Json) -> dict[str, Json]:
    if "error" in answer:
        return {"expectedErrorClass": answer["error"], "specSection": "§8.4"}
    return {"expectedDisposition": answer["disposition"], "specSection": "§8"}


def _pretty(text: bytes) -> bytes:
    """Only white space changes, and broken text is left as it is."""
    try:
        return msgspec.json.format(text) + b"\n"
    except (msgspec.DecodeError, RecursionError):
        return text
