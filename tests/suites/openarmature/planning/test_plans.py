"""What a Plan holds, and what it spares a driver from knowing."""

import dataclasses
import json
import re

import pytest

from conformkit.armature.graph import CompiledGraph, GraphBuilder
from conformkit.runner import Case, LoadOptions
from conformkit.suites import load_cases
from conformkit.suites.openarmature import planning
from conformkit.suites.openarmature.drivers.reference import play
from conformkit.suites.openarmature.edition import edition_of
from conformkit.suites.openarmature.fixture.outline import inner_keys
from conformkit.suites.openarmature.scenario import VERSIONS
from tests.guides import ROOT
from tests.running import conformkit, driver_of, run
from tests.suites.openarmature.fixtures import PASSING, result_of

FEATURES = planning.features()


@pytest.fixture(scope="module")
def corpus(shared):
    return shared / "suites" / "openarmature" / "spec"


def plans_of(*files):
    cases = [case for case in load_cases(files, LoadOptions()) if isinstance(case, Case)]
    assert cases
    return [planning.plan(case.scenario, FEATURES) for case in cases]


def test_there_are_at_most_24_kinds_of_operation():
    assert 10 < sum(name.startswith("op:") for name in FEATURES) <= 24


def test_no_name_in_a_plan_differs_between_editions():
    vocabularies = [
        {
            name
            for entry in edition_of(version).vocabulary
            for name in (entry.name, *(path[-1] for path, _ in inner_keys(entry.shape)))
        }
        for version in VERSIONS
    ]
    changing = set.union(*vocabularies) - set.intersection(*vocabularies)
    [schema] = {conformkit("schema", "plan", "--spec-version", version).stdout for version in VERSIONS}
    assert "otel_observer" in changing
    assert changing.isdisjoint(re.findall(r'"(\w+)"', schema))


def test_a_setting_that_upstream_moved_stays_where_it_is_in_the_plan(shared):
    folders = (
        shared / "suites" / name / "spec/observability/conformance" for name in ("openarmature", "openarmature-0.118.2")
    )
    [old], [new] = (plans_of(*folder.glob("013-*.yaml")) for folder in folders)
    assert old["otel"] == new["otel"]
    assert new["otel"]["settings"] == {"disable_provider_payload": False}


def test_the_docs_define_every_feature():
    page = (ROOT / "docs" / "plans.md").read_text("utf-8")
    names = (name.removeprefix("channel:") for name in FEATURES if not name.startswith("plugin:"))
    assert [name for name in names if f"`{name}`" not in page] == []


def test_a_provider_is_sent_the_model_that_it_is_bound_to(corpus):
    [plan] = plans_of(*corpus.glob("llm-provider/conformance/001-*.yaml"))
    [provider], [mock] = plan["providers"], plan["mocks"]
    assert provider["model"] == json.loads(mock["routes"][0]["replies"][0]["chunks"][0])["model"]


@pytest.mark.parametrize(
    ("fixture", "name"),
    [
        ("pipeline-utilities/conformance/*-state-migration-function-raises", "KeyError"),
        ("observability/conformance/093-*", "TimeoutError"),
    ],
)
def test_the_plan_supplies_the_name_of_an_error(corpus, fixture, name):
    assert f'"type": "{name}"' in json.dumps(plans_of(*corpus.glob(f"{fixture}.yaml")))


def test_an_answer_that_went_through_javascript_passes(corpus):
    def without_fractions(scenario):
        return json.loads(
            json.dumps(play(scenario)), parse_float=lambda text: int(x) if (x := float(text)) % 1 == 0 else x
        )

    results = run(*corpus.glob("observability/conformance/01[67]-*.yaml"), driver=driver_of(without_fractions))
    assert [result.verdict for result in results.values()] == ["passed", "passed"]


def test_an_event_without_its_type_is_a_fault_of_a_driver_under_protocol_1(tmp_path):
    def untyped(scenario):
        observation = play(scenario)
        del observation["steps"][0]["events"][1]["type"]
        return observation

    error = result_of(tmp_path, PASSING, driver=driver_of(untyped)).error
    assert error.category == "driver_protocol"
    assert "`events` is malformed: Object missing required field `type` - at `$[1]`" in error.message


@pytest.mark.parametrize("probe", [(GraphBuilder, "add_middleware"), (CompiledGraph, "attach_observer")])
@pytest.mark.parametrize("fault", ["raises", "skips the update"])
def test_an_engine_that_is_right_only_while_it_is_probed_fails(tmp_path, monkeypatch, probe, fault):
    probes, add_probe, real_run = [], getattr(*probe), CompiledGraph.run

    async def run_wrongly(graph, state, **options):
        was_probed = bool(probes)
        probes.clear()
        if not was_probed and fault == "raises":
            raise RuntimeError("the quick path is broken")
        result = await real_run(graph, state, **options)
        return result if was_probed else dataclasses.replace(result, state=state)

    monkeypatch.setattr(*probe, lambda *given, **options: probes.append(1) or add_probe(*given, **options))
    monkeypatch.setattr(CompiledGraph, "run", run_wrongly)
    result = result_of(tmp_path, PASSING)
    assert result.verdict == "failed"
    assert "without the driver's own middleware and observer" in result.failures[0].message
