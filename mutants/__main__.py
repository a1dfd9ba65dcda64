"""`python -m mutants` tries a seeded sample, lists the survivors that are not yet labelled, and prints the rates."""

import argparse
import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import yaml

from mutants.sampling import ENGINES, SOURCE, Mutant, sample
from mutants.trying import Fate, Trials

LABELS = Path(__file__).with_name("survivors.yaml")
_SUITES = Path(__file__).parents[2] / "shared" / "suites"
_HARMLESS = ("equivalent", "outside")
_HEADINGS = (
    "Engine",
    "Mutants",
    "Public suites",
    "With ours",
    "Equivalent",
    "Outside the spec",
    "Missed",
    "Of real faults",
)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m mutants", description=__doc__)
    parser.add_argument("engines", nargs="*", default=list(ENGINES), help=f"some of: {', '.join(ENGINES)}")
    parser.add_argument("--each", type=int, default=100, help="how many mutants of each engine")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--corpus", type=Path, action="append", help="a public suite; by default, all in ../shared")
    parser.add_argument(
        "--fates", type=Path, help="a file that keeps the fates, so that only survivors are tried again"
    )
    arguments = parser.parse_args()
    fates: dict[str, Fate] = (
        json.loads(arguments.fates.read_text()) if arguments.fates and arguments.fates.exists() else {}
    )
    labels = {key: next(iter(label)) for key, label in (yaml.safe_load(LABELS.read_text()) or {}).items()}
    mutants = [each for engine in arguments.engines for each in sample(engine, arguments.each, arguments.seed)]
    trials = Trials(arguments.corpus or sorted(_SUITES.iterdir()))
    for mutant in mutants:
        if mutant.key not in fates or (fates[mutant.key] == "survived" and labels.get(mutant.key) not in _HARMLESS):
            fates[mutant.key] = trials.fate(mutant)
        if fates[mutant.key] == "survived" and labels.get(mutant.key) not in _HARMLESS:
            place = f"{mutant.site.file.relative_to(SOURCE)}:{mutant.site.line}"
            print(f"{mutant.key} {place}\n  - {mutant.old}\n  + {mutant.new}", flush=True)
        if arguments.fates:
            arguments.fates.write_text(json.dumps(fates))
    print("\n".join(_table(mutants, fates, labels)))


def _table(mutants: Sequence[Mutant], fates: Mapping[str, Fate], labels: Mapping[str, str]) -> Iterator[str]:
    """A survivor that has no label counts as a fault that was missed."""
    yield f"| {' | '.join(_HEADINGS)} |\n|---|{'--:|' * (len(_HEADINGS) - 1)}"
    for engine in (*dict.fromkeys(each.engine for each in mutants), "all"):
        keys = [each.key for each in mutants if engine in (each.engine, "all")]
        count = Counter(labels.get(key, "missed") if fates[key] == "survived" else fates[key] for key in keys)
        killed = count["public"] + count["ours"]
        rates = [_rate(count["public"], len(keys)), _rate(killed, len(keys))]
        cells = (engine, len(keys), *rates, *(count[label] for label in (*_HARMLESS, "missed")))
        yield f"| {' | '.join(map(str, cells))} | {_rate(killed, killed + count['missed'])} |"


def _rate(part: int, whole: int) -> str:
    return f"{part} ({part / (whole or 1):.0%})"


main()
