import json
import os
import sys
from pathlib import Path

import msgspec
import pytest

from conformkit.drivers import open_driver
from conformkit.runner import CannotRun, DriverError, Unsupported
from conformkit.suites import SPECS
from conformkit.suites.judgment_pack.scenario import Evaluate, Validate
from tests.packs import YES, error_row, row, write_manifest
from tests.running import run

pytestmark = pytest.mark.skipif(os.name != "posix", reason="the stand-in evaluators are shell scripts")

EXAMPLE = Path(__file__).parents[3] / "examples/python-evaluator.toml"
PROBE = "com.example.unsupported-probe"


def script(folder, body):
    file = folder / "evaluator"
    file.write_text(f"#!/bin/sh\ncd '{folder}'\n{body}\n")
    file.chmod(0o755)
    return file


def configured(folder, body):
    text = EXAMPLE.read_text().replace('"python3"', json.dumps(str(script(folder, body))))
    (folder / "driver.toml").write_text(text)
    return f"cli:{folder / 'driver.toml'}"


def play(name, task=None, timeout=60):
    with open_driver(name, SPECS) as driver:
        return driver.play("judgment-pack", msgspec.to_builtins(task or evaluation()), timeout)


def evaluation(**members):
    return Evaluate(**{"pack": b"P", "facts": b"F", "supported_extensions": ()} | members)


def replay(shared, folder, name):
    """Give the driver the task of a recorded call, check that it makes that call, and return what it observed."""
    recording = json.loads((shared / f"peers/command-line-evaluators/{name}.json").read_bytes())
    (folder / "out").write_text(recording["stdout"])
    (folder / "err").write_text(recording["stderr"])
    body = f"printf '%s\\n' \"$@\" > argv; cat out; cat err >&2; exit {recording['exit']}"
    argv = recording["argv"]
    task = evaluation(
        evidence=b"E" if "--evidence" in argv else None, supported_extensions=(PROBE,) if PROBE in argv else ()
    )
    driver = f"jpack:{script(folder, body)}" if argv[0] == "jpack" else configured(folder, body)
    observation = play(driver, Validate(pack=b"P", supported_extensions=()) if "validate" in argv else task)
    called = (folder / "argv").read_text().splitlines()
    assert [each for each in called if ".json" not in each] == [each for each in argv[1:] if ".json" not in each]
    assert len(called) == len(argv) - 1
    return observation


@pytest.mark.parametrize("name", ["jpack-evaluate-good", "jpack-evaluate-extension-supported", "python-good"])
def test_a_recorded_disposition_is_read(shared, tmp_path, name):
    assert replay(shared, tmp_path, name) == {"disposition": YES | {"outcomeId": "approve"}}


@pytest.mark.parametrize(
    ("name", "error_class", "phase"),
    [
        ("jpack-evaluate-malformed-evidence", "malformed-input", "preflight"),
        ("jpack-evaluate-malformed-facts", "malformed-input", "preflight"),
        ("jpack-evaluate-pack-not-conformant", "pack-not-conformant", "preflight"),
        ("jpack-evaluate-resource-exhaustion", "resource-exhaustion", "evaluation"),
        ("jpack-evaluate-unsupported-extension", "unsupported-required-extension", "preflight"),
        ("python-error", "unsupported-required-extension", "preflight"),
    ],
)
def test_a_recorded_error_is_read(shared, tmp_path, name, error_class, phase):
    (error,) = replay(shared, tmp_path, name).values()
    assert (error["class"], error["phase"]) == (error_class, phase)


@pytest.mark.parametrize(
    ("name", "result", "layer", "pointers"),
    [
        ("good", "valid", "semantic", []),
        ("carrier", "invalid", "carrier", ["/a"]),
        ("structural", "invalid", "structural", ["/outcomes"]),
        ("semantic", "invalid", "semantic", ["/fallbackOutcome"]),
        ("required-extension", "unsupported", "semantic", ["/metadata/requiredExtensions/0"]),
        ("unknown-version", "unsupported", "carrier", ["/specVersion"]),
    ],
)
def test_a_recorded_validation_is_read(shared, tmp_path, name, result, layer, pointers):
    seen = replay(shared, tmp_path, f"jpack-validate-{name}")
    assert (seen["result"], seen["layer"], [each["path"] for each in seen["diagnostics"]]) == (result, layer, pointers)


def test_an_error_without_a_class_is_no_evaluation_error(shared, tmp_path):
    with pytest.raises(DriverError, match="JPS-INPUT-READ"):
        replay(shared, tmp_path, "jpack-evaluate-missing-file")


def test_documents_arrive_byte_for_byte(tmp_path):
    body = """cat "$4" "$6" "$8" > seen; echo "${10}" >> seen; echo starting; echo '{"disposition": 1}'"""
    play(configured(tmp_path, body), evaluation(facts=b"\xff", evidence=b"", work_budget=7))
    assert (tmp_path / "seen").read_bytes() == b"P\xff7\n"


def test_a_disposition_on_one_stream_and_an_error_on_the_other_fails(tmp_path):
    body = f"""echo '{json.dumps({"disposition": YES})}'; echo '{{"error": {{"class": "malformed-input"}}}}' >&2"""
    manifest = write_manifest(tmp_path, row(), error_row("malformed-input", id="two"))
    assert {each.verdict for each in run(manifest, driver=configured(tmp_path, body)).values()} == {"failed"}


@pytest.mark.parametrize(
    ("body", "timeout", "category"),
    [
        ("echo garbage", 60, "driver_protocol"),
        ("""echo '{"disposition": {}}'; exit 9""", 60, "driver_crashed"),
        ("""echo '{"error": {"class": "malformed-input"}}'; kill -SEGV $$""", 60, "driver_crashed"),
        ("""echo '{"error": {"class": "malformed-input"}}'; sh -c 'kill -SEGV $$'; exit $?""", 60, "driver_crashed"),
        ("head -c 40000000 /dev/zero; sleep 60", 60, "driver_protocol"),
        ("sleep 60", 0.1, "driver_timeout"),
    ],
)
def test_a_broken_evaluator_gives_an_error(tmp_path, body, timeout, category):
    with pytest.raises(DriverError) as raised:
        play(configured(tmp_path, body), timeout=timeout)
    assert raised.value.category == category


def test_what_jpack_cannot_be_told_is_unsupported(tmp_path):
    jpack = f"jpack:{script(tmp_path, 'echo jpack 1.2.3')}"
    (result,) = run(write_manifest(tmp_path, error_row("resource-exhaustion", workBudget=1)), driver=jpack).values()
    assert result.verdict == "unsupported"
    with pytest.raises(Unsupported):
        play(jpack, Validate(pack=b"P", supported_extensions=(PROBE,)))
    with open_driver(jpack, SPECS) as driver:
        assert driver.info.version == "1.2.3"


def test_jpack_is_kept_out_of_the_users_project(tmp_path, monkeypatch):
    monkeypatch.setenv("JPACK_CONFIG", str(tmp_path / "jpack.json"))
    monkeypatch.setenv("KEPT", "kept")
    body = """echo "${JPACK_CONFIG-unset} $KEPT" >> seen; echo '{"disposition": 1}'"""
    play(f"jpack:{script(tmp_path, body)}")
    assert set((tmp_path / "seen").read_text().splitlines()) == {"unset kept"}


def test_an_evaluator_of_several_versions_can_be_told_which_one_to_admit(tmp_path):
    driver = configured(tmp_path, """echo "$7 $8" > seen; echo '{"disposition": 1}'""")
    with (tmp_path / "driver.toml").open("a") as file:
        file.write('version_option = "--only"\n')
    play(driver, evaluation(spec_version="0.6.0"))
    assert (tmp_path / "seen").read_text() == "--only 0.6.0\n"


@pytest.mark.parametrize(("printed", "advisories"), [({}, []), ({"warnings": [1]}, [1])])
def test_advisories_are_read_where_the_configuration_says(tmp_path, printed, advisories):
    driver = configured(tmp_path, f"echo '{json.dumps({'result': 'valid', 'layer': 'semantic'} | printed)}'")
    with (tmp_path / "driver.toml").open("a") as file:
        file.write('[validate]\narguments = ["{pack}"]\nadvisories = "warnings"\n')
    assert play(driver, Validate(pack=b"P", supported_extensions=()))["advisories"] == advisories


def test_a_manifest_cannot_add_an_option_to_the_command(tmp_path):
    with pytest.raises(DriverError, match="would be read as an option"):
        play(configured(tmp_path, "true"), evaluation(supported_extensions=("--verbose",)))


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('"python3"', '"./absent"', "not an executable"),
        ("evidence_option", "evidence_optoin", "evidence_optoin"),
        ('"{facts}"', '"facts"', "must hold"),
        ("name =", "format = 2\nname =", "Upgrade"),
        ("name =", "name", "line 3"),
    ],
)
def test_a_bad_configuration_stops_the_command(tmp_path, old, new, said):
    text = EXAMPLE.read_text().replace(old, new).replace('"python3"', json.dumps(sys.executable))
    (tmp_path / "driver.toml").write_text(text)
    with pytest.raises(CannotRun, match=said):
        play(f"cli:{tmp_path / 'driver.toml'}")
