from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.needs import lacking
from tools.postgres import running_server, server_programs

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


@pytest.fixture(scope="session")
def postgres_server():
    if not server_programs():
        lacking("needs PostgreSQL's server")
    with running_server() as server:
        yield server


@pytest.fixture
def postgres(postgres_server):
    """The connection string of an empty database."""
    return postgres_server.empty_schema()
