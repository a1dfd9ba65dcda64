"""`conformkit explain`."""

import textwrap
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from pathlib import Path

import click

from conformkit.changes.wording import contrast
from conformkit.cli.console import say
from conformkit.cli.options import load_options, paths_argument
from conformkit.coverage.topics import section_topics
from conformkit.reports.definitions import draw_contrast, draw_definition
from conformkit.reports.text import printable_lines
from conformkit.runner.cases import LoadOptions
from conformkit.runner.collection import discover, open_suites
from conformkit.runner.errors import CannotRun
from conformkit.runner.specs import Spec
from conformkit.runner.topics import CATEGORY_TOPICS, FixedGlossary, Topic, law_topic, rule_topic
from conformkit.suites import BUILTIN, SPECS, load_cases

_WIDTH = 120
_LABEL = 15
_WRAPPED = ("shape", "check", "hint", "remedy", "reason", "position", "precedence")


@click.command("explain")
@click.argument("name")
@paths_argument
@load_options
def command(name: str, paths: Sequence[Path], options: LoadOptions) -> None:
    """Show a directive, a claim, a law, a section's MUSTs, a lint rule, an error, or a part of a Plan.

    Examples, users and a claim's witnesses come from the suite at PATH, or else from the built-in one.

    \b
    Examples:
      conformkit explain fan_out
      conformkit explain inner_event_count SPEC
      conformkit explain 'sessions §6' SPEC
      conformkit explain malformed-input
      conformkit explain op:raise
    """
    if sections := list(section_topics(name, list(SPECS.values()), paths, options)):
        say([line for topic in sections for line in (*_draw(topic), "")][:-1])
        return
    laws = [law_topic(law, spec.name) for spec in SPECS.values() for law in spec.laws()]
    rules = [rule_topic(rule, spec.name) for spec in SPECS.values() for rule in spec.rules()]
    fixed = FixedGlossary([*rules, *laws, *CATEGORY_TOPICS])
    files = discover(paths or [BUILTIN], SPECS)
    suites = open_suites(list(SPECS.values()), options)
    glossaries = {SPECS[name]: suite.glossary(files.get(name, [])) for name, suite in suites.items()}
    key = name.rstrip(":").rpartition(".")[2]
    planners = filter(None, (spec.planner() for spec in SPECS.values()))
    by_key = [*glossaries.values(), *(FixedGlossary(planner.topics()) for planner in planners)]
    if not (topics := fixed.topics(name) or [topic for each in by_key for topic in each.topics(key)]):
        raise CannotRun(_unknown(name, fixed.names().union(*(each.names() for each in by_key))))
    say([line.replace(str(BUILTIN), "(built-in)") for topic in topics for line in (*_draw(topic), "")][:-1])
    for spec, glossary in glossaries.items():
        if name not in fixed.names() and (claimants := glossary.claimants(key)):
            say(_witnesses(key, spec, claimants, options))


def _unknown(name: str, known: set[str]) -> str:
    longer = sorted((each for each in known if name and name in each), key=lambda each: (len(each), each))
    near = list(dict.fromkeys([*get_close_matches(name, sorted(known)), *longer]))[:5]
    hint = f" Did you mean {', '.join(f'`{each}`' for each in near)}?" if near else ""
    return f"`{name}` is no directive, claim, law, lint rule, error or part of a Plan.{hint}"


def _draw(topic: Topic) -> Iterator[str]:
    yield f"{click.style(topic.name, bold=True)}: {topic.kind}"
    yield from (f"  {line}" for text in printable_lines(topic.summary) for line in textwrap.wrap(text, _WIDTH - 2))
    for label, fact in topic.facts.items():
        text = fact.replace(str(BUILTIN), "(built-in)")
        lines = textwrap.wrap(text, _WIDTH - _LABEL - 2) if label in _WRAPPED else text.splitlines()
        for index, line in enumerate(printable_lines("\n".join(lines)) if lines else ()):
            yield f"  {click.style(('' if index else label).ljust(_LABEL), dim=True)}{line}"
    general = next((each for each in topic.definitions if not each.is_note), None)
    notes = [each for each in topic.definitions if each.is_note]
    for note in notes if general and notes else ():
        yield from ("", *(f"  {line}" for line in draw_contrast(contrast(topic.name, note, general))))
    for definition in () if general and notes else topic.definitions:
        yield from ("", *(f"  {line}" for line in draw_definition(definition)))


def _witnesses(claim: str, spec: Spec, files: Sequence[Path], options: LoadOptions) -> Iterator[str]:
    from conformkit.drivers.reference import open_reference
    from conformkit.reports.audits import draw_witness

    yield from ("", "Witnesses: for each use, a small change of the Observation that turns the claim false.")
    for witness in spec.examiner().witnesses_of(claim, load_cases(files, options), open_reference([spec])):
        yield from draw_witness(witness)
