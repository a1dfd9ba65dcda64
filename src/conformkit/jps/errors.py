"""Evaluation errors (§8.4)."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Literal, TypeAlias

from conformkit.jps.diagnostics import Diagnostic

Document: TypeAlias = Literal["pack", "facts", "evidence"]


class ErrorClass(StrEnum):
    """The Core classes, in their order of precedence."""

    PACK_NOT_CONFORMANT = "pack-not-conformant"
    MALFORMED_INPUT = "malformed-input"
    UNSUPPORTED_REQUIRED_EXTENSION = "unsupported-required-extension"
    RESOURCE_EXHAUSTION = "resource-exhaustion"


class EvaluationError(Exception):
    """No disposition can be given. `diagnostics` lists the faults of the `document` that was refused."""

    def __init__(
        self, error_class: ErrorClass, message: str, diagnostics: Sequence[Diagnostic] = (), document: Document = "pack"
    ) -> None:
        super().__init__(error_class, message, diagnostics, document)
        self.error_class = error_class
        self.message = message
        self.diagnostics = tuple(diagnostics)
        self.document = document

    @property
    def phase(self) -> Literal["preflight", "evaluation"]:
        return "evaluation" if self.error_class is ErrorClass.RESOURCE_EXHAUSTION else "preflight"

    def __str__(self) -> str:
        return f"{self.error_class}: {self.message}"
