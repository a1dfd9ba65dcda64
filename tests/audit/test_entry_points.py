"""Cases that pass although something that they call only raises."""

import json

import pytest

from conformkit.armature.graph import CompiledGraph
from conformkit.runner import Verdict
from tests.running import conformkit, run
from tests.suites.openarmature.fixtures import GRAPH, PASSING, write

ANY_ERROR = GRAPH + "expected:\n  outcome: errored\n"


def entry_points(*arguments):
    outcome = conformkit("audit", *arguments, "--only=entry-points", "--json=-")
    assert outcome.exit_code == 0
    return {each["name"]: each for each in json.loads(outcome.stdout)["entry_points"]}


def test_only_what_the_case_itself_calls_is_broken_and_all_is_put_back(tmp_path):
    before = dict(vars(CompiledGraph))
    found = entry_points(write(tmp_path, PASSING))
    called = {name for name, each in found.items() if each["callers"]}
    assert {"graph.GraphBuilder", "graph.GraphBuilder.add_node", "graph.CompiledGraph.run"} <= called
    assert not {"graph.CompiledGraph", "llm.UserMessage"} & called
    assert not any(each["unmoved"] for each in found.values())
    assert dict(vars(CompiledGraph)) == before


def test_a_case_that_takes_any_error_is_unmoved(tmp_path):
    file = write(tmp_path, ANY_ERROR.replace("update: {n: 1}", "raises: boom"))
    assert entry_points(file)["graph.CompiledGraph.run"]["unmoved"] == ["graph-engine/001-case"]
    page = tmp_path / "audit.html"
    shown = conformkit("audit", file, "--only=entry-points", "--html", page).stdout
    assert "passes although `graph.CompiledGraph.run` only raises" in shown
    assert "Unmoved" in page.read_text()


@pytest.mark.parametrize("fixture", ["observability/028", "pipeline-utilities/030"])
def test_public_cases_that_expect_an_error_notice_a_broken_call(shared, fixture):
    capability, number = fixture.split("/")
    [file] = shared.glob(f"suites/openarmature/spec/{capability}/conformance/{number}-*.yaml")
    assert not any(each["unmoved"] for each in entry_points(file).values())


def test_an_engine_that_cannot_run_has_refused_no_metadata(shared, monkeypatch):
    async def fail(*_, **__):
        raise RuntimeError("boom")

    monkeypatch.setattr(CompiledGraph, "run", fail)
    results = run(*shared.glob("suites/openarmature/spec/observability/conformance/028-*.yaml"))
    assert {result.verdict for result in results.values()} == {Verdict.FAILED}
