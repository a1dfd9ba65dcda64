"""Judgment Pack's suites: document cases and evaluation rows."""
