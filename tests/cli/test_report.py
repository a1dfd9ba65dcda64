import json
from pathlib import Path

import pytest

from tests import toy
from tests.running import conformkit
from tests.toy import FAILING, PASSING, toy_spec  # noqa: F401

FIVE = {"e": PASSING, "d": FAILING, "c": PASSING, "b": PASSING, "a": PASSING}


def saved(name, cases, *flags):
    conformkit("run", toy.write("a.toy", cases), "--driver", toy.driver(), "--json", name, *flags)
    return name


def shard(part, cases=FIVE):
    return saved(f"{part.replace('/', '-of-')}.json", cases, "--shard", part)


def edited(name, change):
    report = json.loads(Path(name).read_text())
    change(report)
    return toy.write(name, report)


def without_times(name):
    report = json.loads(Path(name).read_text())
    return {**report, "cases": [{**case, "seconds": 0} for case in report["cases"]]}


@pytest.mark.parametrize("count", [3, 6])
def test_merged_shards_equal_the_whole_run(count):
    outcome = conformkit("report", *(shard(f"{index}/{count}") for index in range(count, 0, -1)), "--json", "all.json")
    assert without_times("all.json") == without_times(saved("whole.json", FIVE))
    assert outcome.exit_code == 1


def drop_a_case(report):
    report["summary"][report["cases"].pop()["verdict"]] -= 1


@pytest.mark.parametrize(
    ("files", "words"),
    [
        (lambda: [shard("1/3"), shard("3/3")], "gap: 2/3 is missing"),
        (lambda: [shard("1/2"), shard("2/2"), shard("2/2")], "overlap: 2/2"),
        (lambda: [shard("1/2"), shard("2/3")], "not shards of one run"),
        (lambda: [shard("1/2"), shard("2/2", {**FIVE, "f": PASSING})], "not shards of one run"),
        (lambda: [shard("1/2"), edited(shard("2/2"), drop_a_case)], "hold 4 cases, which are not the 5"),
        (lambda: [saved("x.json", FIVE), saved("y.json", FIVE)], "runs overlap"),
        (lambda: [edited(saved("x.json", FIVE), lambda report: report["cases"].pop())], "summary does not agree"),
        (lambda: [toy.write("x.json", {"format": 2})], "has format 2"),
        (lambda: [toy.write("x.json", {"format": 1, "findings": []})], "not a report"),
        (lambda: ["absent.json"], "cannot be read"),
    ],
)
def test_what_does_not_add_up_is_refused(files, words):
    outcome = conformkit("report", *files(), "--json", "all.json")
    assert outcome.exit_code == 2
    assert words in outcome.stderr
    assert not Path("all.json").exists()


def test_a_run_that_lacks_a_case_is_measured_against_both():
    files = saved("A.json", {"one": PASSING, "two": PASSING}), saved("B.json", {"one": PASSING})
    outcome = conformkit("report", *files, "--markdown", "out.md", "--html", "out.html")
    for text in (outcome.stdout, Path("out.md").read_text(), Path("out.html").read_text()):
        assert text.index("2 of 2") < text.index("1 of 2 (1 missing)")
    assert outcome.exit_code == 1


def test_a_diff_names_each_kind_of_change():
    old = saved("old.json", {"breaks": PASSING, "mends": FAILING, "goes": PASSING, "shifts": FAILING, "stays": FAILING})
    new = {"breaks": FAILING, "mends": PASSING, "comes": PASSING, "shifts": toy.acting("exit"), "stays": FAILING}
    outcome = conformkit("report", "--diff", old, saved("new.json", new))
    changes = ["Newly failing\n  a::breaks", "Missing\n  a::goes", "differently\n  a::shifts", "Fixed\n  a::mends"]
    assert all(change in outcome.stdout for change in [*changes, "Added\n  a::comes"])
    assert "stays" not in outcome.stdout


@pytest.mark.parametrize(
    ("new", "status"),
    [
        ({"good": PASSING, "bad": FAILING}, 0),
        ({"good": PASSING, "bad": PASSING}, 0),
        ({"good": PASSING}, 1),
        ({"good": toy.acting("decline"), "bad": FAILING}, 1),
        ({"good": PASSING, "bad": FAILING, "new": FAILING}, 1),
    ],
)
def test_a_diff_fails_only_when_things_got_worse(new, status):
    old = saved("old.json", {"good": PASSING, "bad": FAILING})
    assert conformkit("report", "--diff", old, saved("new.json", new)).exit_code == status
