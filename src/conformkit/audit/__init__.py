"""Proof that a pass means something: mutants of expectations, observations and implementations."""
