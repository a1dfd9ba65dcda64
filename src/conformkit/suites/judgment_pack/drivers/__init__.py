"""Drivers for Judgment Pack implementations."""
