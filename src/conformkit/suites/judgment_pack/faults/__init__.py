"""Wrong Judgment Pack implementations, made by patching the reference engine from outside."""

from conformkit.suites.judgment_pack.faults import conditions, documents, errors, resolution

__all__ = ["FAULTS"]

FAULTS = (*errors.FAULTS, *documents.FAULTS, *conditions.FAULTS, *resolution.FAULTS)
