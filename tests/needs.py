"""What a test does without something that it needs."""

import os

import pytest


def lacking(reason):
    """Skip on a developer's machine. CI installs everything, so there a skip would hide a test that never runs."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
