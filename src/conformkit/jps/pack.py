"""Loading a pack and evaluating it."""

from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from typing import Any

from conformkit.jps import admission, explanation, semantics
from conformkit.jps.annotations import Annotations, FilteredView, filtered_view, read_annotations
from conformkit.jps.conditions import Inputs, compile_condition
from conformkit.jps.disposition import Disposition, Target
from conformkit.jps.escalation import Escalation, read_escalation
from conformkit.jps.evaluation_form import evaluation_form
from conformkit.jps.index import indexed
from conformkit.jps.limits import DEFAULT_LIMITS, Limits
from conformkit.jps.overlaps import Overlap, find_overlaps
from conformkit.jps.program import Program, compile_program
from conformkit.jps.resolution import resolve
from conformkit.jps.values import plain
from conformkit.jps.versions import PROFILES, SPEC_VERSIONS, reader_of


class Pack:
    """A conforming pack, compiled once. It never changes, so threads may share it. `load_pack` makes one.

    Each document is JSON text (`str` or bytes) or parsed data. `evidence=None` is the omitted document.
    """

    def __init__(
        self,
        pack: object,
        *,
        supported_versions: Collection[str] = SPEC_VERSIONS,
        supported_profiles: Collection[str] = PROFILES,
        limits: Limits = DEFAULT_LIMITS,
    ) -> None:
        reader = reader_of(supported_versions, supported_profiles)
        written = admission.admit_pack(pack, limits, reader)
        self.id = written["id"]
        self.version = written["version"]
        self.spec_version = written["specVersion"]
        self.profile = written.get("profile", "base")
        self.evidence_requirements = frozenset({each["id"] for each in written.get("evidenceRequirements", ())})
        self.required_extensions = semantics.required_extensions(written)
        self._limits = limits
        self._core = reader.version_for(self.spec_version)
        self._written = written
        # Whatever evaluates or analyses the pack reads its evaluation form, and so never meets a reference.
        self._document = evaluation_form(written) if self._core.has_value_sets else written
        self._program = compile_program(self._document, limits, lambda part, name, when: compile_condition(when))

    def __repr__(self) -> str:
        return f"<Pack {self.id} {self.version}>"

    @cached_property
    def outcomes(self) -> Mapping[str, str]:
        """Each outcome's label, by its id."""
        return {outcome["id"]: outcome["label"] for outcome in self._document["outcomes"]}

    @cached_property
    def escalation(self) -> Escalation | None:
        """When the pack requests a handoff, and of whom. None if it has no `escalation` object."""
        return read_escalation(self._document["escalation"]) if "escalation" in self._document else None

    @cached_property
    def annotations(self) -> tuple[Annotations, ...]:
        """The author's labels, for each item that has any. They never change a disposition."""
        return tuple(item for item in read_annotations(self._written) if item.labels)

    def evaluate(
        self, facts: object, evidence: object = None, *, supported_extensions: Collection[str] = ()
    ) -> Disposition:
        """Decide on one set of facts. Raises `EvaluationError` when there can be no disposition."""
        return resolve(self._indexed_program, self._admit(facts, evidence, supported_extensions))

    def explain(
        self, facts: object, evidence: object = None, *, supported_extensions: Collection[str] = ()
    ) -> explanation.Explanation:
        """Evaluate, and tell what became of each condition."""
        return explanation.explain(self._document, self._limits, self._admit(facts, evidence, supported_extensions))

    def handoff_targets(self, disposition: Disposition) -> tuple[Target, ...]:
        """Who a disposition of this pack is handed to: the pack's one target, or the routes that were selected.

        It is empty when no handoff is requested, and when an exception requests one of a pack that names nobody.
        """
        if disposition.handoff.state == "none" or self.escalation is None:
            return ()
        return (self.escalation.target,) if self.escalation.target else disposition.handoff.routes or ()

    def filtered(self, labels: Mapping[str, str | Collection[str]]) -> FilteredView:
        """The outcomes, rules and value-set entries that have, for every key of `labels`, one of its strings."""
        return filtered_view(self._written, labels)

    def overlaps(self) -> Iterator[Overlap]:
        """Each pair of rules that name different outcomes and can be true together (§3.3.1). The pack still conforms.

        The pairs are found as they are asked for, since a pack of many rules can have very many.
        """
        return find_overlaps(self._written, self._document)

    def evaluation_form(self) -> dict[str, Any]:
        """The pack as parsed data, with each reference written out, and no value set or annotation (§8.5)."""
        form: dict[str, Any] = plain(self._document)
        return form

    @cached_property
    def _indexed_program(self) -> Program:
        return indexed(self._program, self._document)

    def _admit(self, facts: object, evidence: object, supported: Collection[str]) -> Inputs:
        """The order is that of §8.2, which is also the precedence of the error classes. The pack came first."""
        inputs = Inputs(
            admission.admit_document("facts", facts, self._limits, self._core),
            admission.admit_evidence(evidence, self.evidence_requirements, self._limits, self._core),
        )
        admission.require_extensions(self.required_extensions, supported)
        return inputs


def load_pack(
    pack: object,
    *,
    supported_versions: Collection[str] = SPEC_VERSIONS,
    supported_profiles: Collection[str] = PROFILES,
    limits: Limits = DEFAULT_LIMITS,
) -> Pack:
    """Validate and compile a pack for many evaluations, by the rules of the version that it declares.

    Raises `EvaluationError` if the pack does not conform, or its version or profile is not among those supported.
    """
    return Pack(pack, supported_versions=supported_versions, supported_profiles=supported_profiles, limits=limits)


def evaluate(
    pack: object,
    facts: object,
    evidence: object = None,
    *,
    supported_extensions: Collection[str] = (),
    supported_versions: Collection[str] = SPEC_VERSIONS,
    supported_profiles: Collection[str] = PROFILES,
    limits: Limits = DEFAULT_LIMITS,
) -> Disposition:
    """Evaluate once. Each document is JSON text (`str` or bytes) or parsed data.

    Raises `EvaluationError` when there can be no disposition.
    """
    loaded = Pack(pack, supported_versions=supported_versions, supported_profiles=supported_profiles, limits=limits)
    # Building the index takes longer than the one walk through the rules that it would save.
    return resolve(loaded._program, loaded._admit(facts, evidence, supported_extensions))
