"""Lowering a Scenario to a Plan. Each area's `lowering.py` has the rules for its own directives."""
