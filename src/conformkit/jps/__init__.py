"""A validator and evaluator for Judgment Pack Core, 0.2.0-draft to 0.6.0. Sections (§) are those of 0.6.0."""

from conformkit.jps.annotations import Annotations, FilteredView
from conformkit.jps.diagnostics import Diagnostic, Layer
from conformkit.jps.disposition import Disposition, Handoff, Kind, Reason, Target
from conformkit.jps.errors import ErrorClass, EvaluationError
from conformkit.jps.escalation import Escalation, Route
from conformkit.jps.explanation import Explanation, Step
from conformkit.jps.limits import Limits
from conformkit.jps.overlaps import Overlap
from conformkit.jps.pack import Pack, evaluate, load_pack
from conformkit.jps.validation import Validation, validate
from conformkit.jps.versions import SPEC_VERSION, SPEC_VERSIONS

__all__ = [
    "SPEC_VERSION",
    "SPEC_VERSIONS",
    "Annotations",
    "Diagnostic",
    "Disposition",
    "ErrorClass",
    "Escalation",
    "EvaluationError",
    "Explanation",
    "FilteredView",
    "Handoff",
    "Kind",
    "Layer",
    "Limits",
    "Overlap",
    "Pack",
    "Reason",
    "Route",
    "Step",
    "Target",
    "Validation",
    "evaluate",
    "load_pack",
    "validate",
]
