"""A validator and evaluator for Judgment Pack Core 0.2.0-draft."""

from conformkit.jps.diagnostics import Diagnostic, Layer
from conformkit.jps.disposition import Disposition, Handoff, Kind, Reason
from conformkit.jps.errors import ErrorClass, EvaluationError
from conformkit.jps.explanation import Explanation, Step
from conformkit.jps.limits import Limits
from conformkit.jps.pack import Pack, evaluate, load_pack
from conformkit.jps.structure import SPEC_VERSION
from conformkit.jps.validation import Validation, validate

__all__ = [
    "SPEC_VERSION",
    "Diagnostic",
    "Disposition",
    "ErrorClass",
    "EvaluationError",
    "Explanation",
    "Handoff",
    "Kind",
    "Layer",
    "Limits",
    "Pack",
    "Reason",
    "Step",
    "Validation",
    "evaluate",
    "load_pack",
    "validate",
]
