"""Files that a release wrote, one folder for each format, open whole."""

import json
import shutil
from pathlib import Path

import pytest

from conformkit.armature.checkpoint import SQLiteCheckpointer
from conformkit.armature.sessions import SQLiteSessionStore
from conformkit.armature.suspension import SQLiteSuspensionStore
from tests.running import conformkit
from tests.stored.workflows import Batch, approving, squaring


@pytest.fixture(autouse=True, params=["1"])
def _in_a_copy(request, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).with_name(request.param), tmp_path / "stored"))


async def test_a_checkpoint_resumes_in_the_middle_of_its_fan_out():
    ran = []
    async with SQLiteCheckpointer("state.db") as checkpointer:
        final = await squaring(ran).with_checkpointer(checkpointer).compile().invoke(resume_invocation="job")
    assert (final.squares, ran) == ([1, 4, 9, 16], [3, 4])


async def test_a_session_goes_on():
    async with SQLiteSessionStore("state.db") as store:
        final = await squaring([]).with_session_store(store).compile().invoke(Batch(numbers=[6]), session_id="visit")
    assert final.squares == [25, 36]


async def test_a_suspension_takes_its_signal():
    async with SQLiteSuspensionStore("state.db") as store:
        graph = approving().with_suspension_store(store).compile()
        done = await graph.run(resume_invocation="pause", signal_payload={"approver": "desk"})
    assert done.state == Batch(numbers=[7], approver="desk")


def test_a_report_is_read_whole():
    conformkit("report", "report.json", "--json", "again.json")
    stored, again = (json.loads(Path(name).read_text())["cases"] for name in ("report.json", "again.json"))
    assert [{key: new[key] for key in old} for old, new in zip(stored, again, strict=True)] == stored


def test_a_known_failures_file_still_excuses_its_cases():
    assert conformkit("run", "cases.yaml").exit_code == 1
    assert conformkit("run", "cases.yaml", "--known-failures", "known.toml").exit_code == 0
