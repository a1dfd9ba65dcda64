"""The audit of a Judgment Pack case's checks."""
