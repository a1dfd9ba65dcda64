"""`python -m mutants` tries a seeded sample, lists the survivors that have no label yet, and prints the rates."""

import argparse
import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path

import yaml

from mutants.sampling import ENGINES, Mutant, drawn
from mutants.trying import Trial, Trials, suite, tried

LABELS = Path(__file__).with_name("survivors.yaml")
_SUITES = Path(__file__).parents[2] / "shared" / "suites"
_HARMLESS = ("equivalent", "outside")
_HEADINGS = (
    *("Engine", "Mutants", "Killed by public cases", "With ours", "Equivalent", "Outside the spec", "Missed"),
    *("Killed, of those that break the spec", "Without the cases that they earned"),
)


def main() -> None:
    arguments = _parser().parse_args()
    if unknown := set(arguments.engines) - ENGINES.keys():
        _parser().error(f"{', '.join(sorted(unknown))}: the engines are {', '.join(ENGINES)}")
    labels = {key: next(iter(label)) for key, label in yaml.safe_load(LABELS.read_text()).items()}
    kept = json.loads(arguments.fates.read_text()) if arguments.fates and arguments.fates.exists() else {}
    fates = {key: Trial(*trial) for key, trial in kept.items()}
    trials = Trials(suite(arguments.corpus or sorted(_SUITES.iterdir())))

    def is_viable(mutant: Mutant) -> bool:
        """Try it, unless an earlier run has settled its fate."""
        key = mutant.key
        if key not in fates or (fates[key].fate == "survived" and labels.get(key) not in _HARMLESS):
            fates[key] = tried(mutant, trials.cases_for(mutant))
        if fates[key].fate == "survived" and key not in labels:
            print(mutant, flush=True)
        if arguments.fates:
            arguments.fates.write_text(json.dumps(fates, indent=1))
        return fates[key].fate != "stillborn"

    samples = (islice(filter(is_viable, drawn(engine, arguments.seed)), arguments.each) for engine in arguments.engines)
    print("\n".join(_table([mutant for sample in samples for mutant in sample], fates, labels)))


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m mutants", description=__doc__)
    parser.add_argument("engines", nargs="*", default=list(ENGINES), help=f"some of: {', '.join(ENGINES)}")
    parser.add_argument("--each", type=int, default=100, help="how many mutants of each engine")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--corpus", type=Path, action="append", help="a public suite; by default, all in ../shared")
    parser.add_argument("--fates", type=Path, help="keeps each fate and killer, so that a rerun tries only the missed")
    return parser


def _table(mutants: Sequence[Mutant], fates: Mapping[str, Trial], labels: Mapping[str, str]) -> Iterator[str]:
    """A survivor without a label counts as missed. A mutant that has a label and is killed was a survivor once."""
    yield f"| {' | '.join(_HEADINGS)} |\n|---|{'--:|' * (len(_HEADINGS) - 1)}"
    for engine in (*dict.fromkeys(each.engine for each in mutants), "all"):
        ends = [(fates[each.key].fate, labels.get(each.key)) for each in mutants if engine in (each.engine, "all")]
        now = Counter(label if fate == "survived" else fate for fate, label in ends)
        killed, missed = now["public"] + now["ours"], now["breaks"] + now[None]
        at_first = sum(fate != "survived" and label is None for fate, label in ends)
        cells = (
            *(engine, len(ends), _rate(now["public"], len(ends)), _rate(killed, len(ends))),
            *(now["equivalent"], now["outside"], missed),
            _rate(killed, killed + missed),
            _rate(at_first, sum(label not in _HARMLESS for _, label in ends)),
        )
        yield f"| {' | '.join(map(str, cells))} |"


def _rate(part: int, whole: int) -> str:
    return f"{part} ({part / (whole or 1):.0%})"


main()
