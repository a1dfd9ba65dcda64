"""The `conformkit` command in a cold process, and the unit that its times are stated in."""

import json
import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

import yaml

from benchmarks.measuring import Site, Trial
from benchmarks.workloads.packs import pack_of

CASES = 730

_CONFORMKIT = (sys.executable, "-m", "conformkit")
_GRAPH_FIXTURE = "spec/graph-engine/conformance/001-linear-static-flow.yaml"
_TIERS = 5


def unit(site: Site) -> Trial:
    """PyYAML's C loader on every fixture, which no runner in Python can do without."""
    texts = [path.read_bytes() for path in sorted(_corpus(site).glob("spec/*/conformance/*.yaml"))]
    return Trial(lambda: sum(bool(yaml.load(text, yaml.CSafeLoader)) for text in texts), site.size)


def run_cases(site: Site) -> Trial:
    """One graph fixture, or as many copies of the corpus as make up the size. Every case has to pass."""
    corpus = _corpus(site)
    copies = [shutil.copytree(corpus, site.folder / str(copy)) for copy in range(site.size // CASES)]
    run = _command(site, "run", "--jobs", "1", *(copies or [corpus / _GRAPH_FIXTURE]))
    return Trial(run, site.size, _cases_passed)


def run_in_jobs(site: Site) -> Trial:
    """The corpus, in as many processes as the size says."""
    return Trial(_command(site, "run", "--jobs", str(site.size), _corpus(site)), CASES, _cases_passed, by_the_wall=True)


def batch(site: Site) -> Trial:
    """`pack evaluate --batch`, on orders that go through every outcome of a pack of five rules."""
    pack, orders = site.folder / "pack.json", site.folder / "orders.jsonl"
    pack.write_text(json.dumps(pack_of(_TIERS)))
    with orders.open("w") as stream:
        for number in range(site.size):
            order = {"tier": f"tier-{number % _TIERS}", "total": f"{number % 100}.50"}
            stream.write(json.dumps({"id": str(number), "facts": {"order": order}}) + "\n")
    return Trial(_command(site, "pack", "evaluate", pack, "--batch", orders), site.size, _right_answers)


def lint_table(site: Site) -> Trial:
    """`pack lint`, on a table in which each tier has a bound of its own, with one slip of each kind planted."""
    pack, file = pack_of(site.size), site.folder / "pack.json"
    del pack["fallbackOutcome"]
    conditions = [rule["when"]["conditions"] for rule in pack["rules"]]
    for tier, (bound, _) in enumerate(conditions):
        bound["value"] = str(50 + tier)
    conditions[1][1] |= {"operator": "in", "value": ["tier-0", "tier-1"]}
    conditions[2].append(conditions[3][1])
    file.write_text(json.dumps(pack, indent=1))
    slips = {("overlap", "rule-0", "rule-1"), ("gap",), ("dead-rule", "rule-2")}
    slips |= {("unused-outcome",), ("unused-outcome", "rule-0"), ("unused-outcome", "rule-2")}
    report = site.folder / "report.json"
    return Trial(_command(site, "pack", "lint", file, "--json", report), slips, lambda _: _slips_in(report))


def _slips_in(report: Path) -> set[tuple[str, ...]]:
    return {(finding["rule"], *finding["rules"]) for finding in json.loads(report.read_bytes())["findings"]}


def _cases_passed(output: Path) -> int | str:
    match output.read_text().splitlines()[-1].split():
        case [total, "case:" | "cases:", passed, "passed"] if passed == total:
            return int(passed.replace(",", ""))
        case summary:
            return " ".join(summary)


def _right_answers(output: Path) -> int:
    with output.open() as stream:
        return sum(
            (answer["id"], answer["disposition"]["outcomeId"])
            == (str(number), f"price-{number % _TIERS}" if number % 100 < 50 else "review")
            for number, answer in enumerate(map(json.loads, stream))
        )


def _command(site: Site, *arguments: str | Path) -> Callable[[], Path]:
    """Runs the command, and returns the file that holds its output."""
    command: Sequence[str | Path] = (*_CONFORMKIT, *arguments)
    output = site.folder / "output"

    def run() -> Path:
        with output.open("wb") as stream:
            subprocess.run(command, stdout=stream, check=True)
        return output

    return run


def _corpus(site: Site) -> Path:
    return site.sources.corpora / "openarmature"
