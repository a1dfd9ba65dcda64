import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """The folder beside the project that holds the public corpora."""
    if not SHARED.is_dir():
        report = pytest.fail if os.environ.get("CI") else pytest.skip
        report("needs the public corpora in ../shared")
    return SHARED
