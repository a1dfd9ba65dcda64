import json
import shlex
import subprocess
import sys
from pathlib import Path

import jsonschema_rs
import pytest

from conformkit.runner import Case
from conformkit.suites import load_cases
from tests.running import conformkit, run

SERVE = [sys.executable, "-m", "conformkit", "driver", "serve"]


@pytest.fixture(scope="module")
def wiretap(shared, tmp_path_factory):
    """Both corpora, run over stdio: the results, and the messages that crossed the pipe each way."""
    folder = tmp_path_factory.mktemp("wiretap")
    pipeline = f"tee {shlex.quote(str(folder))}/in | {shlex.join(SERVE)} | tee {shlex.quote(str(folder))}/out"
    results = run(
        shared / "suites/openarmature", shared / "suites/judgment-pack", driver=f"exec:sh -c {shlex.quote(pipeline)}"
    )
    sent, received = ([json.loads(line) for line in (folder / way).read_bytes().splitlines()] for way in ("in", "out"))
    return results, sent, received


def test_both_corpora_get_the_same_verdicts_over_stdio_as_in_process(shared, wiretap):
    in_process = run(shared / "suites/openarmature", shared / "suites/judgment-pack")
    assert len(in_process) == 730 + 79
    assert {id: result.symptom for id, result in wiretap[0].items()} == {
        id: result.symptom for id, result in in_process.items()
    }


def keys_in(value):
    for key, member in (
        value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    ):
        yield str(key)
        yield from keys_in(member)


def test_no_expectation_and_no_name_of_a_fixture_or_a_case_crosses_the_pipe(shared, wiretap):
    _, (hello, *requests), _ = wiretap
    loaded = load_cases([shared / "suites/openarmature", shared / "suites/judgment-pack"])
    cases = [case for case in loaded if isinstance(case, Case)]
    assert hello.keys() == {"type", "protocol", "kit", "specs"}
    for case, request in zip(cases, requests, strict=True):
        assert request.keys() == {"type", "id", "spec", "timeout", "scenario"}
        names = case.id.rpartition("/")[2].split("::") if case.spec == "openarmature" else case.id.split("::")[1:]
        found = [name for name in names if json.dumps(name) in json.dumps(request)]
        # A few cases are named after one of their own inputs, so their file has the word twice.
        assert all(Path(case.file).read_text().count(name) > 1 for name in found), case.id
        assert not [key for key in keys_in(request) if "expected" in key or "invariants" in key], case.id


def test_the_published_schemas_describe_all_that_crosses_the_pipe(wiretap):
    _, sent, received = wiretap
    for name, messages in (("scenario", sent), ("observation", received)):
        schema = jsonschema_rs.validator_for(json.loads(conformkit("schema", name).stdout))
        assert all(schema.is_valid(message[name]) for message in messages if name in message)
        assert not schema.is_valid({"steps": [{"outcome": "fine"}]})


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
