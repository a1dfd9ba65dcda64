from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.needs import lacking

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """The folder beside the project that holds the public corpora."""
    if not SHARED.is_dir():
        lacking("needs the public corpora in ../shared")
    return SHARED
