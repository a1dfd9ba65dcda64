"""The audit of an OpenArmature case's checks: mutants of its assertions, and witnesses of its claims."""

from conformkit.audit.openarmature.examination import examine, origin, witnesses_of

__all__ = ["examine", "origin", "witnesses_of"]
