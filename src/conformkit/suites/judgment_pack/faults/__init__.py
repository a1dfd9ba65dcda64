"""Wrong Judgment Pack implementations, made by patching the reference engine from outside."""

from conformkit.suites.judgment_pack.faults import conditions, documents, errors, resolution, routes, value_sets

__all__ = ["FAULTS"]

FAULTS = (*errors.FAULTS, *documents.FAULTS, *conditions.FAULTS, *resolution.FAULTS, *routes.FAULTS, *value_sets.FAULTS)
