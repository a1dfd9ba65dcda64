"""Drivers play Scenarios on an implementation and report what they saw."""
