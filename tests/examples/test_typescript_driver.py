import shlex
import shutil
from collections import Counter
from pathlib import Path

import pytest

from conformkit.compare.contest import Contest, Input
from conformkit.drivers import open_driver
from conformkit.runner import LoadOptions, run_case
from conformkit.suites import SPECS, load_cases
from tests.needs import lacking
from tests.running import conformkit, run

EXAMPLE = Path(__file__).parents[2] / "examples/typescript-driver"


@pytest.fixture
def built():
    if not (shutil.which("node") and (EXAMPLE / "dist/driver.js").is_file()):
        lacking("needs Node, and `make example`")
    return EXAMPLE / "dist"


def driver_in(folder):
    return "exec:" + shlex.join(["node", str(folder / "driver.js")])


class Replaying:
    """A driver that plays each Scenario once, however often it is asked."""

    def __init__(self, driver):
        self.info, self._driver, self._seen = driver.info, driver, {}

    def play(self, spec, scenario, timeout):
        if id(scenario) not in self._seen:
            self._seen[id(scenario)] = self._driver.play(spec, scenario, timeout)
        return self._seen[id(scenario)]

    def run(self, case):
        """The example runs on the real clock, and a busy machine can make a drain late. So those get three tries."""
        for _ in range(3 if "drain" in case.id else 1):
            self._seen.pop(id(case.scenario), None)
            if (result := run_case(case, self, 120)).verdict != "failed":
                break
        return result


def test_it_passes_all_that_it_declares_and_agrees_there_with_the_reference(built, shared):
    cases = load_cases([shared / "suites/openarmature"], LoadOptions())
    with open_driver(driver_in(built), SPECS) as opened, open_driver("reference", SPECS) as reference:
        example = Replaying(opened)
        results = [example.run(case) for case in cases]
        assert [each.id for each in results if each.verdict not in ("passed", "unsupported")] == []
        passed = [case for case, result in zip(cases, results, strict=True) if result.verdict == "passed"]
        assert Counter(case.group for case in passed) == {"graph-engine": 68, "llm-provider": 92, "observability": 71}

        comparer = SPECS["openarmature"].comparer("0.109.0")
        inputs = [Input(case.id, case.spec, case.scenario, frozenset()) for case in passed]
        comparison = Contest([reference, example], lambda _: comparer, 120).compare(inputs)
    assert [(group.example.kind, group.origins) for group in comparison.groups] == []
    assert comparison.agreed == len(passed)


def test_where_a_timeout_or_a_validation_error_leaves_room_it_still_agrees(built):
    cases = ("graph-engine/600", "graph-engine/606", "llm-provider/002")
    patterns = [f"-k{each}" for each in cases]
    outcome = conformkit("compare", "--driver", driver_in(built), "--shrink=0", *patterns)
    assert outcome.exit_code == 0, outcome.output


@pytest.mark.parametrize(
    ("right", "wrong", "cause"),
    [
        ('"POST"', '"PUT"', "its method is PUT, not POST"),
        ('"/v1/chat/completions"', '"/chat/completions"', "it serves only /v1/chat/completions"),
        ("`Bearer ${api_key}`", '"Bearer another"', "it lacks the header `authorization"),
    ],
)
def test_the_kit_sees_a_wrong_method_route_or_key_of_its_client(built, shared, tmp_path, right, wrong, cause):
    shutil.copytree(built, tmp_path / "dist")
    for name in ("package.json", "node_modules"):
        (tmp_path / name).symlink_to(EXAMPLE / name)
    client = tmp_path / "dist/engine/llm/openai.js"
    client.write_text(client.read_text().replace(right, wrong))

    folder = shared / "suites/openarmature/spec/llm-provider/conformance"
    results = run(*folder.glob("00[14]-*.yaml"), driver=driver_in(tmp_path / "dist"))
    assert len(results) > 5
    for result in results.values():
        assert result.verdict == "failed"
        assert any(cause in each.message for each in result.failures)


def test_it_is_short_enough_to_copy():
    assert len((EXAMPLE / "driver.ts").read_text(encoding="utf-8").splitlines()) < 400
