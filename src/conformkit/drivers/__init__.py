"""Drivers play Scenarios on an implementation and report what they saw."""

from conformkit.drivers.in_process import InProcessDriver
from conformkit.drivers.opening import open_driver

__all__ = ["InProcessDriver", "open_driver"]
