import pytest

from tests.armature.stores import opened


@pytest.fixture(params=["memory", "sqlite", "postgres"])
def location(request, tmp_path):
    """Where each kind of store keeps its records."""
    if request.param == "postgres":
        return request.getfixturevalue("postgres")
    return tmp_path / "state.db" if request.param == "sqlite" else None


@pytest.fixture
async def stores(location):
    async with opened(location) as stores:
        yield stores
