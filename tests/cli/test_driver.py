"""What the commands tell the author of a driver that plays Plans."""

import json
import shlex
import sys
import textwrap

import pytest

from conformkit.suites.openarmature import planning
from tests.running import conformkit
from tests.suites.openarmature.fixtures import GRAPH, PASSING, write

FIRST = ["step:invoke", "node:function", "op:write", "op:raise", "expression:value", "channel:state", "channel:events"]
DRIVER = """
import json, sys
from conformkit.suites.openarmature.drivers.reference import play_plan

features, fault = json.loads(sys.argv[1]), sys.argv[2]
sys.stdin.readline()
declared = {"specs": {"openarmature": "0.121.0"}, "capabilities": ["graph-engine"], "features": features}
print(json.dumps({"type": "ready", "protocol": 2, "name": "mine", "version": "1", **declared}), flush=True)
for request in map(json.loads, sys.stdin):
    answer = play_plan(request["plan"])
    for step in answer["steps"]:
        exec(fault)
    print(json.dumps({"type": "observation", "id": request["id"], "observation": answer}), flush=True)
"""


def driver(features=FIRST, fault=""):
    return f"exec:{shlex.join([sys.executable, '-c', DRIVER, json.dumps(features), fault])}"


def test_check_takes_further_cases_from_a_suite(tmp_path):
    fixture = PASSING.replace("default: 0", "default: 0, reducer: last_write_wins")
    features = [
        "step:invoke",
        "node:function",
        "op:write",
        "expression:value",
        "channel:state",
        "reducer:last_write_wins",
    ]
    outcome = conformkit("driver", "check", driver(features), "--suite", write(tmp_path, fixture))
    assert "ok   plays reducer:last_write_wins, and passes" in outcome.stdout


def test_check_tries_each_declared_feature():
    outcome = conformkit("driver", "check", driver([*FIRST, "op:suspend"]))
    assert [name for name in FIRST if f"ok   plays {name}, and passes" not in outcome.stdout] == []
    assert "Notice: op:suspend" in outcome.stdout
    assert outcome.exit_code == 0


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"features": ["op:wirte"]}, "Did you mean `op:write`?"),
        ({"features": []}, "List the `features`"),
        ({"features": ["op:write"]}, "FAIL plays a case"),
        ({"fault": "[event.pop('type') for event in step.get('events', ())]"}, "`type` - at `$.steps[0].events[0]`"),
        ({"fault": "'error' in step and step['error']['chain'][0].pop('carrier')"}, "at `$.steps[0].error.chain[0]`"),
    ],
)
def test_check_finds_a_wrong_name_or_shape(options, words):
    outcome = conformkit("driver", "check", driver(**options))
    assert (outcome.exit_code, words in outcome.stdout) == (1, True)


def test_a_run_ends_by_naming_what_would_unlock_the_most_cases(tmp_path):
    bodies = ["update_from_field: {n: n}"] * 3 + ["subgraph: inner", "raises: boom"]
    for number, body in enumerate(bodies):
        fixture = PASSING.replace("update: {n: 1}", body) + "subgraphs:\n  inner:\n" + textwrap.indent(GRAPH, "    ")
        write(tmp_path, fixture, name=f"00{number}-case.yaml")
    lines = conformkit("run", tmp_path, "--driver", driver()).stdout.splitlines()
    advice = lines[lines.index("To unlock the most cases, declare these next") + 1 :]
    assert advice[:3] == ["  expression:field: up to 3 more cases", "  node:subgraph: up to 1 more case", ""]
    assert lines[-1] == "5 cases: 1 failed, 4 unsupported"


def test_show_prints_a_plan_and_a_right_answer(tmp_path):
    shown = json.loads(conformkit("driver", "show", write(tmp_path, PASSING), "-k", "001").stdout)
    assert shown["plan"]["graph"]["nodes"][0]["body"] == [
        {"op": "write", "update": {"n": {"kind": "value", "value": 1}}}
    ]
    assert shown["answer"]["steps"][0]["state"] == {"n": 1}


def test_show_prints_the_scenario_of_protocol_1(tmp_path):
    shown = json.loads(conformkit("driver", "show", write(tmp_path, PASSING), "--protocol=1").stdout)
    assert (shown["scenario"]["setup"]["entry"], shown["observation"]["steps"][0]["outcome"]) == ("a", "completed")


@pytest.mark.parametrize(
    ("contents", "words"), [([PASSING, PASSING], "graph-engine/001-case"), (["updtae: 1\n" + PASSING], "`updtae`")]
)
def test_show_needs_one_sound_case(tmp_path, contents, words):
    for number, content in enumerate(contents):
        write(tmp_path, content, name=f"00{number}-case.yaml")
    outcome = conformkit("driver", "show", tmp_path)
    assert (outcome.exit_code, words in outcome.stderr) == (2, True)


def test_every_feature_and_every_part_of_a_plan_has_an_explanation():
    topics = planning.topics()
    assert {topic.name for topic in topics} >= {*planning.features(), "Mock", "Route", "Reply", "outcome", "NodeEvent"}
    assert [topic.name for topic in topics if not topic.summary] == []


@pytest.mark.parametrize(
    ("name", "words"),
    [("op:raise", "schedule: [Spell]"), ("run_tool", "operation of a Plan"), ("spans", "[Span]"), ("Route", "replies")],
)
def test_explain_knows_operations_channels_and_mocks(name, words):
    assert words in conformkit("explain", name).stdout
