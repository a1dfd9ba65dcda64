import json
import re
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import jsonschema_rs
import pytest

from conformkit.drivers import open_driver
from conformkit.drivers.stdio.client import StdioDriver
from conformkit.drivers.stdio.protocol import encode
from conformkit.runner import Case, LoadOptions, run_case
from conformkit.suites import BUILTIN, SPECS, load_cases
from tests.running import conformkit

SERVE = [sys.executable, "-m", "conformkit", "driver", "serve"]


PLAN_WORDS = set(re.findall(r'"(\w+)"', conformkit("schema", "plan").stdout))
CORPORA = {
    "openarmature": None,
    "openarmature-0.118.2": None,
    "openarmature-0.121.0-sample": "0.121.0",
    "judgment-pack": None,
    "judgment-pack-0.6.0": None,
}


@pytest.fixture(scope="module")
def cases(shared):
    """Every case of every corpus and of the built-in suite."""
    paths = {shared / "suites" / name: version for name, version in CORPORA.items()} | {BUILTIN: None}
    loaded = (case for path in paths for case in load_cases([path], LoadOptions(spec_version=paths[path])))
    return [case for case in loaded if isinstance(case, Case)]


@pytest.fixture(scope="module")
def in_process(cases):
    with open_driver("reference", SPECS) as driver:
        return [run_case(case, driver, 120).symptom for case in cases]


class Wiretap(StdioDriver):
    """The served reference driver, with each request to it and each answer kept under the case that it is for."""

    def __init__(self, protocol):
        super().__init__([*SERVE, f"--protocol={protocol}"], 120, known=SPECS)
        self.case, self.exchanges = None, []

    def _request(self, request):
        answer = super()._request(request)
        self.exchanges.append((self.case, json.loads(encode(request)), answer))
        return answer


@pytest.fixture(scope="module", params=[1, 2], ids="protocol {}".format)
def wiretap(request, cases):
    with closing(Wiretap(request.param)) as driver:
        driver.symptoms = [run_case(driver.case, driver, 120).symptom for driver.case in cases]
    driver.sends, driver.gets = ("plan", "answer") if request.param == 2 else ("scenario", "observation")
    return driver


def test_every_case_has_the_same_verdict_over_stdio_as_in_process(cases, in_process, wiretap):
    assert sum(symptom.verdict == "passed" for symptom in in_process) > 1700
    assert [case.id for case, *two in zip(cases, in_process, wiretap.symptoms, strict=True) if two[0] != two[1]] == []


def keys_in(value):
    if isinstance(value, dict):
        yield from value
    for member in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from keys_in(member)


def test_no_expectation_and_no_name_of_a_fixture_or_a_case_crosses_the_pipe(wiretap):
    for case, request, _ in wiretap.exchanges:
        is_fixture = case.spec == "openarmature"
        assert request.keys() == {"type", "id", "spec", "timeout", wiretap.sends if is_fixture else "scenario"}
        text, names = json.dumps(request), case.id.rpartition("/")[2].split("::")[0 if is_fixture else 1 :]
        found = [name for name in names if json.dumps(name) in text]
        # A few cases are named after one of their own inputs, or by a word such as `default` that any Plan has.
        assert all(name in PLAN_WORDS or Path(case.file).read_text().count(name) > 1 for name in found), case.id
        assert not [key for key in keys_in(request) if "expected" in key or "invariants" in key], case.id


def test_the_published_schemas_describe_all_that_crosses_the_pipe(wiretap):
    sent, answered = (validator(name) for name in (wiretap.sends, wiretap.gets))
    for case, request, answer in wiretap.exchanges:
        if wiretap.sends in request:
            assert sent.is_valid(request[wiretap.sends]), case.id
            assert answered.is_valid(answer), case.id
    assert not sent.is_valid({"steps": [{"kind": "invoke"}]})
    assert not answered.is_valid({"steps": [{"outcome": "fine"}]})


def validator(name):
    return jsonschema_rs.validator_for(json.loads(conformkit("schema", name, "--spec-version=0.121.0").stdout))


@pytest.mark.parametrize(("offered", "spoken"), [({}, 1), ({"protocols": [1]}, 1), ({"protocols": [1, 2, 3]}, 2)])
def test_the_newest_protocol_that_the_kit_offers_is_spoken(offered, spoken):
    hello = {"type": "hello", "protocol": 1, "kit": "1", "specs": ["openarmature"], **offered}
    ready = json.loads(subprocess.run(SERVE, input=json.dumps(hello), capture_output=True, text=True).stdout)
    assert (ready["protocol"], "op:write" in ready["features"]) == (spoken, spoken == 2)


def test_what_an_implementation_prints_stays_out_of_the_protocol(tmp_path):
    patch = "import os, conformkit.suites.judgment_pack.drivers.reference as engine\n"
    (tmp_path / "noisy.py").write_text(patch + "engine.play = lambda _: print('a') or os.write(1, b'b')")
    requests = [
        {"type": "hello", "protocol": 1, "kit": "1", "specs": ["judgment-pack"]},
        {"type": "play", "id": 7, "spec": "judgment-pack", "timeout": 60, "scenario": {}},
    ]
    text = "\n".join([*map(json.dumps, requests), "nonsense"])
    served = subprocess.run([*SERVE, "--plugin=noisy"], input=text, cwd=tmp_path, capture_output=True, text=True)
    assert json.loads(served.stdout.splitlines()[1]) == {"type": "observation", "id": 7, "observation": 1}
    assert "expected one line of JSON" in served.stderr
    assert served.returncode == 2


def test_jobs_serve_the_reference_driver_from_other_processes():
    outcome = conformkit("run", "-k", "documents::", "--jobs", 2, "--json", "-")
    assert json.loads(outcome.stdout)["summary"]["passed"] > 1
    assert outcome.exit_code == 0
