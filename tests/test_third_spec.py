"""One folder and one row give a spec every command."""

import json

from tests import toy
from tests.running import conformkit
from tests.toy import toy_spec  # noqa: F401


def test_run_plays_it_on_its_own_engine():
    outcome = conformkit("run", toy.write("a.toy", {"good": toy.PASSING, "bad": toy.FAILING}))
    assert (outcome.exit_code, outcome.stdout.splitlines()[-1]) == (1, "2 cases: 1 passed, 1 failed")


def test_lint_applies_its_rules():
    outcome = conformkit("lint", toy.write("a.toy", [["error", "this"]]))
    assert outcome.exit_code == 1
    assert "toy_error" in outcome.stdout


def test_audit_plants_its_faults():
    audit = json.loads(conformkit("audit", toy.write("a.toy", {"good": toy.PASSING}), "--json=-").stdout)
    caught = {row["fault"]: row["caught_by"]["own"] for row in audit["faults"]}
    assert caught == {"says-nothing": ["a::good"], "says-more": []}
    assert audit["tallies"]["a"]["mutants"] == 1


def test_compare_generates_its_inputs():
    outcome = conformkit("compare", "--generate=40", f"--driver={toy.driver('superstitious')}")
    assert outcome.exit_code == 1
    assert "fewer items" in outcome.stdout


def test_diff_compares_its_cases():
    bare = toy.PASSING | {"expected": {}}
    folders = [toy.write(f"{side}/a.toy", {"one": case}) for side, case in (("old", toy.PASSING), ("new", bare))]
    [case] = json.loads(conformkit("diff", *folders, "--json=-").stdout)["cases"]
    assert (case["id"], case["change"], case["weaker"]) == ("a::one", "changed", True)


def test_explain_knows_its_names_and_rules():
    assert "What the driver echoes." in conformkit("explain", "say").stdout
    assert "lint rule for toy" in conformkit("explain", "toy_error").stdout
