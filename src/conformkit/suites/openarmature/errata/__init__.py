"""Errata: the smallest patches to fixtures that no correct implementation can pass as written.

They are data, in the YAML files of this folder, each named for a capability. An erratum names a case and the digest
of its parsed content, so it lapses when the case changes.
"""

import copy
import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.document import read_document
from conformkit.suites.openarmature.forms import WrittenCase


class Edit(Struct, frozen=True, forbid_unknown_fields=True):
    """One operation of a JSON Patch (RFC 6902) on the case. A key that is added or moved goes last in its mapping."""

    op: Literal["add", "replace", "remove", "move"]
    path: str
    value: Any = None
    source: str = msgspec.field(default="", name="from")


class Erratum(Struct, frozen=True, forbid_unknown_fields=True):
    """`cases` maps each case's id to its digest. `evidence` is a spec section, or upstream's later correction."""

    cases: dict[str, str]
    reason: str
    evidence: str
    patch: tuple[Edit, ...]


@cache
def errata_of(capability: str) -> tuple[Erratum, ...]:
    """From `<capability>.yaml` and any `<capability>.<topic>.yaml`."""
    files = sorted(Path(__file__).parent.glob(f"{capability}.*yaml"))
    return tuple(erratum for file in files for erratum in msgspec.convert(read_document(file).data, list[Erratum]))


def digest(case: WrittenCase) -> str:
    """Keys are not sorted, since their order has meaning (§8.3)."""
    import hashlib

    return hashlib.sha256(json.dumps([case.shared, case.own]).encode()).hexdigest()[:16]


def errata_for(case_id: str, case: WrittenCase, capability: str) -> list[Erratum]:
    return [each for each in errata_of(capability) if case_id in each.cases and each.cases[case_id] == digest(case)]


def corrected(case: WrittenCase, errata: Sequence[Erratum]) -> WrittenCase:
    if not errata:
        return case
    # Through JSON, so that a value which an alias repeats is patched in one place only.
    own, shared = json.loads(json.dumps([case.own, case.shared]))
    for edit in (edit for erratum in errata for edit in erratum.patch):
        _apply(edit, own, shared)
    return replace(case, own=own, shared=shared)


def _apply(edit: Edit, own: Json, shared: Json) -> None:
    value = copy.deepcopy(edit.value)
    if edit.op in ("remove", "move"):
        parent, key = _follow(edit.source or edit.path, own, shared)
        value = parent.pop(key)
    if edit.op == "remove":
        return
    parent, key = _follow(edit.path, own, shared)
    if edit.op == "replace" and isinstance(parent, dict) and key not in parent:
        raise KeyError(f"An erratum replaces {edit.path}, which the case lacks")
    if edit.op != "replace" and isinstance(parent, list):
        parent.insert(key, value)
    else:
        parent[key] = value


def _follow(pointer: str, own: Json, shared: Json) -> tuple[Json, Any]:
    """The container that a JSON Pointer leads into, and the key or index in it."""
    *keys, last = (key.replace("~1", "/").replace("~0", "~") for key in pointer.split("/")[1:])
    top = keys[0] if keys else last
    parent = shared if top in shared and top not in own else own
    for key in keys:
        parent = parent[int(key) if isinstance(parent, list) else key]
    if isinstance(parent, list):
        return parent, len(parent) if last == "-" else int(last)
    return parent, last
