"""The audit of a Judgment Pack case's checks."""

from conformkit.audit.judgment_pack.examination import examine, origin

__all__ = ["examine", "origin"]
