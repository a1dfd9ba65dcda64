"""What a manifest says of several rows at once: `pairs` that give one result, and `ownEvaluationForm` (§8.5).

Both are confirmed from the packs alone, without evaluating anything.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Annotated, Literal, NamedTuple, TypeAlias

from msgspec import Meta, Struct

from conformkit.jps import carrier, semantics
from conformkit.jps.document import ANNOTATIONS
from conformkit.jps.evaluation_form import evaluation_form
from conformkit.jps.limits import DEFAULT_LIMITS
from conformkit.jps.validation import read_pack
from conformkit.jps.values import Value, hashable
from conformkit.suites.judgment_pack.edition import Edition
from conformkit.suites.judgment_pack.manifest import Row
from conformkit.suites.judgment_pack.scenario import Evaluate

_Basis: TypeAlias = Literal["evaluation-form", "optional-extension", "supported-extension-set"]


class Pair(Struct, frozen=True, forbid_unknown_fields=True):
    """Two or more rows, by id, whose inputs differ only in a way that cannot change the result."""

    id: str
    basis: _Basis
    cases: Annotated[tuple[str, ...], Meta(min_length=2)]


class _Member(NamedTuple):
    """One row of a pair. `rest` is all that must be equal whatever the basis: its other inputs, and its expectation."""

    pack: Value
    supported: frozenset[str]
    rest: object


def pair_faults(pairs: Sequence[Pair], rows: Mapping[str, Row], edition: Edition) -> Iterator[tuple[int, str]]:
    """Each way in which a pair is not what it says, with the pair's position."""
    uses = Counter(name for pair in pairs for name in pair.cases)
    names = Counter(pair.id for pair in pairs)
    for index, pair in enumerate(pairs):
        faults = [f"the row {name} is paired more than once" for name in dict.fromkeys(pair.cases) if uses[name] > 1]
        faults += ["another pair has this id"] * (names[pair.id] > 1)
        yield from ((index, f"{pair.id}: {fault}") for fault in (*faults, *_basis_faults(pair, rows, edition)))


def _basis_faults(pair: Pair, rows: Mapping[str, Row], edition: Edition) -> Iterator[str]:
    members = []
    for name in pair.cases:
        if (row := rows.get(name)) is None or not isinstance(row.scenario, Evaluate):
            yield f"there is no row {name} that can be evaluated"
        elif (pack := _conforming(row.scenario.pack, edition)) is None:
            yield f"the pack of {name} does not conform, and so has no evaluation form"
        else:
            members.append(_Member(pack, frozenset(row.scenario.supported_extensions), _rest(row, row.scenario)))
    if len(members) < len(pair.cases):
        return
    varied, kept, wanted = _BASES[pair.basis]
    if len({member.rest for member in members}) > 1:
        yield "its rows differ in their facts, their evidence or what they expect"
    if len(set(map(kept, members))) > 1 or len(set(map(varied, members))) < len(members):
        yield f"the basis {pair.basis} needs {wanted}"


def _rest(row: Row, task: Evaluate) -> object:
    expectation = {name: member for name, member in row.written.items() if name.startswith("expected")}
    return _as_value(task.facts), task.evidence and _as_value(task.evidence), task.work_budget, hashable(expectation)


def _as_value(document: bytes) -> object:
    """Layout is no difference between two inputs, unless they are not JSON."""
    try:
        return hashable(carrier.read(document, DEFAULT_LIMITS))
    except carrier.CarrierError:
        return document


def _without_optional_extensions(pack: Value) -> Value:
    form = carrier.read(evaluation_form(pack), DEFAULT_LIMITS)  # A copy, since the form shares parts with the pack.
    required = semantics.required_extensions(form)
    for owner in semantics.core_objects(form):
        if kept := {name: value for name, value in owner.pop("extensions", {}).items() if name in required}:
            owner["extensions"] = kept
    return form


_BASES: dict[_Basis, tuple[Callable[[_Member], object], Callable[[_Member], object], str]] = {
    "evaluation-form": (
        lambda member: hashable(member.pack),
        lambda member: (hashable(evaluation_form(member.pack)), member.supported),
        "different packs with equal evaluation forms, and one supported set",
    ),
    "optional-extension": (
        lambda member: hashable(evaluation_form(member.pack)),
        lambda member: (hashable(_without_optional_extensions(member.pack)), member.supported),
        "evaluation forms that differ in optional extensions alone, and one supported set",
    ),
    "supported-extension-set": (
        lambda member: member.supported,
        lambda member: (hashable(member.pack), member.supported - {ANNOTATIONS}),
        f"one pack, and supported sets that differ in {ANNOTATIONS} alone",
    ),
}
"""For each basis: what differs from row to row, what is the same in all, and both in words."""


def own_form_faults(listed: Sequence[str], packs: Mapping[str, bytes], edition: Edition) -> Iterator[str]:
    """The list names exactly those of the rows' packs that are their own evaluation form."""
    conforming = {name: pack for name, text in packs.items() if (pack := _conforming(text, edition)) is not None}
    own = [name for name, pack in conforming.items() if evaluation_form(pack) == pack]
    for name in listed:
        if name not in own:
            yield f"{name} is listed, but {'is not its own evaluation form' if name in packs else 'no row uses it'}"
    yield from (f"{name} is its own evaluation form, but is not listed" for name in own if name not in listed)


def _conforming(pack: bytes, edition: Edition) -> Value:
    document, validation = read_pack(pack, DEFAULT_LIMITS, edition.reader)
    return document if validation.valid else None
