"""The databases of today's formats, in which `leave_refunds` left work of every kind, open whole."""

import shutil
from pathlib import Path

import psycopg
import pytest

from conformkit.armature.harness import Harness, Transmission
from tests.armature.stores import opened
from tests.stored.workflows import refunding

HERE = Path(__file__).parent


@pytest.fixture(params=["2", "postgres-1"])
def location(request, tmp_path):
    if "postgres" not in request.param:
        return shutil.copy(HERE / request.param / "refunds.db", tmp_path)
    with psycopg.connect(conninfo := request.getfixturevalue("postgres")) as connection:
        connection.execute((HERE / request.param / "refunds.sql").read_bytes())
    return conninfo


async def test_each_invocation_has_its_status_and_goes_on(location):
    async with opened(location) as (checkpointer, sessions, _):
        graph = refunding(checkpointer, sessions, optimistic=True)
        statuses = [each.status for each in await checkpointer.list()]
        assert statuses == ["paused", "completed", "paused", "paused", "failed"]
        for signal_id in ("lead", "finance"):
            await Harness(graph).handle(Transmission(signal_id=signal_id, session_id="ada"))
        assert (await graph.load_session("ada")).log == ["opened 900", "opened 0", "paid 0 for ", "paid 900 for "]
        approved = await graph.invoke(resume_invocation="half approved", signal_payload={})
        assert approved.log == ["opened 700", "paid 700 for lead"]
        assert (await graph.invoke(resume_invocation="failed")).log == ["opened 0", "paid 0 for "]
