"""The public corpus, on the reference driver and on drivers that are wrong on purpose."""

import json
from collections import Counter

import pytest

from conformkit.runner import LoadOptions
from conformkit.suites.openarmature.drivers.reference import play
from conformkit.suites.openarmature.fixture.errata import errata_of
from conformkit.suites.openarmature.scenario import CAPABILITIES
from conformkit.suites.openarmature.suite import FixtureSuite
from tests.running import driver_of, run
from tests.suites.openarmature.fixtures import write


@pytest.fixture(scope="module")
def corpus(shared):
    return shared / "suites" / "openarmature"


def not_passed(results):
    return {key for key, result in results.items() if result.verdict != "passed"}


def test_every_case_of_both_whole_corpora_passes_in_one_run_and_every_erratum_is_used(corpus, shared):
    results = run(corpus, shared / "suites/openarmature-0.118.2")
    verdicts = Counter((result.spec_version, result.verdict) for result in results.values())
    assert verdicts == {("0.109.0", "passed"): 730, ("0.118.2", "passed"): 766, ("0.118.2", "inapplicable"): 5}
    corrected = [result for result in results.values() if result.errata]
    errata = [each for capability in CAPABILITIES for each in errata_of(capability) if not each.since]
    assert {result.id.partition("@")[0] for result in corrected} >= {case for each in errata for case in each.cases}
    assert max(Counter(result.spec_version for result in corrected).values()) <= 62


def test_the_sample_of_the_newest_version_passes(shared):
    results = run(shared / "suites/openarmature-0.121.0-sample", spec_version="0.121.0")
    assert Counter(result.verdict for result in results.values()) == {"passed": 32, "inapplicable": 1}


def test_names_change_no_verdict_and_exactly_the_cases_with_errata_need_them(corpus, tmp_path):
    listed, renamed = set(), set()
    for number, file in enumerate(sorted(corpus.glob("spec/*/conformance/*.yaml"))):
        cases = FixtureSuite(LoadOptions()).survey([file])[0].cases
        data, capability = cases[0].written.document.data, cases[0].capability
        for index, case in enumerate(cases):
            suffix = ""
            if "cases" in data:
                data["cases"][index]["name"], suffix = f"c{index}", f"::c{index}"
            renamed.add(new_id := f"{capability}/f{number}{suffix}")
            if case.errata:
                listed.add(new_id)
        write(tmp_path, json.dumps(data, ensure_ascii=False), name=f"f{number}.yaml", capability=capability)
    results = run(tmp_path, errata=False)
    assert results.keys() == renamed
    assert not_passed(results) == listed


def test_an_erratum_lapses_when_its_case_changes(corpus, tmp_path):
    [original] = corpus.glob("spec/pipeline-utilities/conformance/008-*.yaml")
    text = original.read_text()
    verdicts = []
    for content in (text + "# A comment is no content.\n", text + "caller_correlation_id: new\n"):
        [result] = run(write(tmp_path, content, name=original.name, capability="pipeline-utilities")).values()
        verdicts.append((result.verdict, bool(result.errata)))
    assert verdicts == [("passed", True), ("failed", False)]


def test_a_driver_that_sorts_directives_fails_the_fixture_on_their_order(corpus):
    def sorting(scenario):
        for directives in scenario["setup"]["nodes"].values():
            directives.sort(key=lambda directive: directive["name"])
        return play(scenario)

    results = run(*corpus.glob("spec/observability/conformance/135-*.yaml"), driver=driver_of(sorting))
    assert [result.verdict for result in results.values()] == ["passed", "failed"]


def test_a_driver_that_observes_nothing_passes_nothing(corpus):
    results = run(corpus, driver=driver_of(lambda scenario: {"steps": [{} for _ in scenario["steps"]]}))
    assert {result.verdict for result in results.values()} == {"failed"}


def failed_claims(corpus, pattern, play):
    results = run(*corpus.glob(f"spec/{pattern}-*.yaml"), driver=driver_of(play))
    return {failure.path.rpartition(".")[2] for result in results.values() for failure in result.failures}


def test_a_failed_branch_whose_span_is_ok_fails(corpus):
    def forgiving(scenario):
        observation = play(scenario)
        for span in observation["steps"][0]["spans"]:
            if span["name"] == "vector":
                span["status"] = "OK"
        return observation

    assert failed_claims(corpus, "observability/conformance/119", forgiving) == {"status"}


def test_a_completion_save_that_stays_in_the_batch_fails_the_claim_on_batching(corpus):
    def batching_everything(scenario):
        observation = play(scenario)
        resumed = observation["steps"][-1]
        resumed["checkpoint_saves"].pop()
        resumed["saved_record"] = resumed["checkpoint_saves"][-1]
        return observation

    failed = failed_claims(corpus, "pipeline-utilities/conformance/054", batching_everything)
    assert failed == {"batching_scoped_to_fan_out_internal_saves_only"}


@pytest.mark.parametrize(
    ("number", "path", "change"),
    [
        ("026", "symmetric", {"model": "another"}),
        ("026", "symmetric", {"user": None}),
        ("029", "default", {"model": "another"}),
        ("029", "default", {"query": "another"}),
    ],
)
def test_any_change_of_a_body_fails_the_claim_that_it_is_the_other_paths(corpus, number, path, change):
    def changing(scenario):
        observation = play(scenario)
        [request] = observation["steps"][0]["wire_requests"]
        request["body"] |= change
        request["content"] = json.dumps(request["body"])
        return observation

    failed = failed_claims(corpus, f"retrieval-provider/conformance/{number}", changing)
    assert f"wire_body_byte_identical_to_{path}_path" in failed
