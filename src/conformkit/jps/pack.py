"""Loading a pack and evaluating it."""

from collections.abc import Collection, Mapping
from functools import cached_property

from conformkit.jps import admission, explanation, semantics
from conformkit.jps.conditions import Inputs, compile_condition
from conformkit.jps.disposition import Disposition
from conformkit.jps.limits import DEFAULT_LIMITS, Limits
from conformkit.jps.program import compile_program
from conformkit.jps.resolution import resolve


class Pack:
    """A conforming pack, compiled once. It never changes, so threads may share it.

    Each document is JSON text (`str` or bytes) or parsed data. `evidence=None` is the omitted document.
    """

    def __init__(self, pack: object, *, limits: Limits = DEFAULT_LIMITS) -> None:
        document = admission.admit_pack(pack, limits)
        self.id: str = document["id"]
        self.version: str = document["version"]
        self.evidence_requirements = frozenset({each["id"] for each in document.get("evidenceRequirements", ())})
        self.required_extensions = semantics.required_extensions(document)
        self._document = document
        self._limits = limits
        self._program = compile_program(document, limits, lambda part, name, when: compile_condition(when))

    @cached_property
    def outcomes(self) -> Mapping[str, str]:
        """Each outcome's label, by its id."""
        return {outcome["id"]: outcome["label"] for outcome in self._document["outcomes"]}

    def __repr__(self) -> str:
        return f"<Pack {self.id} {self.version}>"

    def evaluate(
        self, facts: object, evidence: object = None, *, supported_extensions: Collection[str] = ()
    ) -> Disposition:
        """Raises `EvaluationError` when there can be no disposition."""
        return resolve(self._program, self._admit(facts, evidence, supported_extensions))

    def explain(
        self, facts: object, evidence: object = None, *, supported_extensions: Collection[str] = ()
    ) -> explanation.Explanation:
        """Evaluate, and tell what became of each condition."""
        return explanation.explain(self._document, self._limits, self._admit(facts, evidence, supported_extensions))

    def _admit(self, facts: object, evidence: object, supported: Collection[str]) -> Inputs:
        """The order is that of §8.2, which is also the precedence of the error classes. The pack came first."""
        inputs = Inputs(
            admission.admit_document("facts", facts, self._limits),
            admission.admit_evidence(evidence, self.evidence_requirements, self._limits),
        )
        admission.require_extensions(self.required_extensions, supported)
        return inputs


def load_pack(pack: object, *, limits: Limits = DEFAULT_LIMITS) -> Pack:
    """Validate and compile a pack for many evaluations. Raises `EvaluationError` if it is refused."""
    return Pack(pack, limits=limits)


def evaluate(
    pack: object,
    facts: object,
    evidence: object = None,
    *,
    supported_extensions: Collection[str] = (),
    limits: Limits = DEFAULT_LIMITS,
) -> Disposition:
    """Evaluate once. Each document is JSON text (`str` or bytes) or parsed data."""
    return load_pack(pack, limits=limits).evaluate(facts, evidence, supported_extensions=supported_extensions)
