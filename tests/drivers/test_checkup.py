import json
import shlex
import sys

import pytest

from conformkit.suites import BUILTIN
from tests import toy
from tests.running import conformkit
from tests.toy import toy_spec  # noqa: F401

READY = {"type": "ready", "protocol": 1, "name": "mine", "version": "1", "specs": {"judgment-pack": "0.2.0-draft"}}
VALID = '{"result": "valid", "layer": "semantic"}'


def check(capabilities=("jps-validate",), observation=VALID, after_each=":", at_end=":"):
    """Check a driver that is a few lines of shell."""
    ready = shlex.quote(json.dumps({**READY, "capabilities": capabilities}))
    answer = shlex.quote(f'{{"type": "observation", "id": %d, "observation": {observation}}}\\n')
    script = f"read _; echo {ready}; while read _; do printf {answer} $((n += 1)); {after_each}; done; {at_end}"
    return conformkit("driver", "check", f"exec:sh -c {shlex.quote(script)}")


def test_a_sound_driver_passes_even_if_its_implementation_is_wrong():
    outcome = check()
    assert outcome.stdout.count("ok   answers") == 2
    assert outcome.exit_code == 0


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ({"capabilities": ["jps-valdate"]}, "Did you mean `jps-validate`?"),
        ({"capabilities": []}, "Declare some of:"),
        ({"capabilities": ["graph-engine"]}, "FAIL declares known capabilities"),
        ({"observation": '{"result": "ok"}'}, "driver_protocol"),
        ({"after_each": "exit"}, "exited with status 0 before it answered"),
        ({"at_end": "exit 3"}, "its exit status was 3"),
    ],
)
def test_the_step_that_fails_says_what_is_wrong(fault, words):
    outcome = check(**fault)
    assert words in outcome.stdout
    assert outcome.exit_code == 1


def test_a_driver_that_targets_another_version_gets_a_notice(tmp_path):
    script = tmp_path / "old.py"
    script.write_text(toy.SCRIPT.read_text().replace('{"toy": "1"}', '{"toy": "0.1.0"}'))
    driver = f"--driver=exec:{sys.executable} {script}"
    outcome = conformkit("run", toy.write("a.toy", {"good": toy.PASSING}), driver)
    assert (outcome.exit_code, "Notice: The driver targets toy 0.1.0" in outcome.stdout) == (0, True)
    assert "Notice: the kit has no edition of that version" in conformkit("driver", "check", driver).stdout


def declaring(**members):
    """An OpenArmature driver that shakes hands and exits."""
    ready = {**READY, "protocol": 2, "specs": {"openarmature": "0.109.0"}, "capabilities": ["graph-engine"], **members}
    return "--driver=exec:" + shlex.join(["sh", "-c", f"read _; echo {shlex.quote(json.dumps(ready))}"])


@pytest.mark.parametrize(
    ("members", "meant"),
    [
        ({"specs": {"open-armature": "0.109.0"}}, "openarmature"),
        ({"capabilities": ["graph_engine"]}, "graph-engine"),
        ({"features": ["op:write", "op:rase"]}, "op:raise"),
    ],
)
def test_a_run_points_out_a_misspelt_declaration(members, meant):
    outcome = conformkit("run", next(BUILTIN.glob("openarmature/graph-engine/*/001-*.yaml")), declaring(**members))
    assert outcome.stdout.count("is not known") == 1
    assert f"Did you mean `{meant}`?" in outcome.stdout


def test_a_driver_that_repeats_the_protocol_of_hello_is_told_how_to_get_plans():
    assert '`"protocol": 2`' in conformkit("driver", "check", declaring(protocol=1, features=["op:write"])).stdout


def test_a_plan_that_breaks_a_driver_comes_with_a_command_that_shows_it():
    features = ["step:invoke", "node:function", "op:write", "expression:value", "channel:state"]
    command = conformkit("driver", "check", declaring(features=features)).stdout.partition("answer: conformkit ")[2]
    assert json.loads(conformkit(*shlex.split(command)).stdout).keys() == {"case", "plan", "answer"}
