import json
from decimal import Decimal

import pytest

from conformkit import jps
from tests.packs import all_of, fact, pack, rule, without_fallback, write_json
from tests.running import conformkit

SMALL = fact("/order/total", "less-than", "50")
OVERLAPPING = pack(rules=[rule("small", SMALL), rule("big", fact("/order/total", "greater-than", "40"), "no")])


def test_lint_fails_only_when_strict_and_its_report_has_facts_that_show_each_slip(tmp_path):
    file = write_json(tmp_path / "p.json", OVERLAPPING)
    result = conformkit("pack", "lint", file, "--json", "-")
    report = json.loads(result.stdout)
    overlap = report["findings"][0]
    assert (result.exit_code, report["format"], report["exact"]) == (0, 1, True)
    assert (overlap["rule"], overlap["rules"]) == ("overlap", ["small", "big"])
    assert overlap["region"] == [{"path": "/order/total", "spans": [{"above": "40", "below": "50"}]}]
    assert jps.evaluate(OVERLAPPING, overlap["facts"], overlap["evidence"]).as_json() == overlap["disposition"]
    assert "  when /order/total is above 40 and below 50\n" in result.stderr
    assert conformkit("pack", "lint", file, "--strict").exit_code == 1


def test_strict_lint_does_not_pass_what_it_could_not_check(tmp_path):
    file = write_json(tmp_path / "p.json", pack(evidenceRequirements=[]))
    assert conformkit("pack", "lint", file, "--strict").exit_code == 0
    result = conformkit("pack", "lint", file, "--strict", "--work", "1")
    assert (result.exit_code, "not exact: the work limit" in result.stdout) == (1, True)


def test_a_report_holds_any_value_exactly_and_none_reaches_the_terminal_raw():
    text = json.dumps(without_fallback(fact("/\x1b[2J", "not-equals", ["\ud800\u202e", 7]))).replace("7]", "1e400]")
    result = conformkit("pack", "lint", "-", "--json", "-", input=text)
    gap = json.loads(result.stdout, parse_float=Decimal)["findings"][0]
    assert gap["facts"] == {"\x1b[2J": ["\ud800\u202e", Decimal("1e400")]}
    assert not {"\x1b", "\u202e"} & set(result.stderr)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("one.json", '{"order": {"total": "1"}}'),
        ("list.json", '[{}, {"order": {"total": "1"}}]'),
        ("matrix.json", '{"cases": [{"id": "a", "facts": {"order": {"total": "1"}}}]}'),
        ("bare.jsonl", '{}\n\n{"order": {"total": "1"}}'),
        ("batch.jsonl", '{"id": "a", "facts": {"order": {"total": "1"}}}'),
        ("export.csv", "/order/total,/vip\nbad,\n1,\n"),
    ],
)
def test_samples_come_in_any_file_that_holds_facts(tmp_path, name, content):
    file = write_json(tmp_path / "p.json", pack(all_of(SMALL, fact("/vip", value=True)), evidenceRequirements=[]))
    (tmp_path / name).write_text(content)
    report = json.loads(conformkit("pack", "lint", file, "--facts", tmp_path / name, "--json", "-").stdout)
    assert [(each["rule"], each["subject"]) for each in report["findings"]] == [("absent-path", "/vip")]


def test_what_cannot_be_read_is_named_and_no_input_is_overwritten(tmp_path):
    file, broken = write_json(tmp_path / "p.json", pack()), write_json(tmp_path / "broken.json", pack(title=""))
    (tmp_path / "s.jsonl").write_text("{}\n{")
    for arguments, cause in [
        (("lint", broken), "broken.json:5: JPS-STRUCTURE"),
        (("diff", file, broken), "broken.json is not a valid pack"),
        (("lint", file, "--facts", tmp_path / "s.jsonl"), "s.jsonl: line 2: not JSON"),
        (("lint", file, "--json", file), "overwritten"),
        (("lint", file, "--facts", tmp_path / "s.jsonl", "--json", tmp_path / "s.jsonl"), "overwritten"),
        (("diff", broken, file, "--json", file), "overwritten"),
    ]:
        result = conformkit("pack", *arguments)
        assert (result.exit_code, cause in result.stderr) == (2, True), result.stderr
    assert json.loads(file.read_text()) == pack()


def test_diff_exits_with_0_only_for_packs_that_it_proved_equivalent(tmp_path):
    old, new = (
        write_json(tmp_path / "old.json", pack(SMALL)),
        write_json(tmp_path / "new.json", pack(SMALL | {"value": "60"})),
    )
    result = conformkit("pack", "diff", old, new, "--json", tmp_path / "out.json")
    (change,) = json.loads((tmp_path / "out.json").read_text())["changes"]
    assert (result.exit_code, change["old"]["outcomeId"], change["new"]["outcomeId"]) == (1, "no", "yes")
    assert (change["facts"], change["evidence"]) == ({"order": {"total": "50"}}, {})
    assert result.stdout.startswith("no -> yes\n  when /order/total is at least 50 and below 60\n")
    assert conformkit("pack", "diff", old, old).exit_code == 0
    assert conformkit("pack", "diff", old, old, "--work", "1").exit_code == 2
