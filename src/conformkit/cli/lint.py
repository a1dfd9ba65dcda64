"""`conformkit lint`."""

from collections.abc import Collection, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

import click

from conformkit.cli.console import STDOUT, save, say
from conformkit.cli.options import load_options, output_option, paths_argument
from conformkit.reports.findings import draw_annotations, draw_full, draw_short, encode_findings, tally_findings
from conformkit.reports.terminal import draw_versions
from conformkit.runner.cases import LoadOptions
from conformkit.runner.collection import discover, open_suites
from conformkit.runner.errors import CannotRun
from conformkit.runner.findings import Finding, Severity
from conformkit.suites import BUILTIN, SPECS

_STYLES = {"short": draw_short, "full": draw_full, "github": draw_annotations}


@click.command("lint")
@paths_argument
@click.option("--select", multiple=True, metavar="RULES", help="Report only these rules. Takes commas and `*`.")
@click.option("--ignore", multiple=True, metavar="RULES", help="Do not report these rules.")
@click.option(
    "--format",
    "style",
    type=click.Choice(list(_STYLES)),
    default="short",
    show_default=True,
    help="A digest, every finding, or annotations for GitHub Actions.",
)
@load_options
@output_option("json", "every finding as JSON")
def command(
    paths: Sequence[Path],
    select: Sequence[str],
    ignore: Sequence[str],
    style: str,
    options: LoadOptions,
    json_file: Path | None,
) -> None:
    """Check fixtures and manifests without running them. Only an error makes the exit status 1.

    \b
    Examples:
      conformkit lint SPEC
      conformkit lint SPEC --strict-homes --format github
      conformkit lint my-fixture.yaml --capability graph-engine
    """
    files = discover(paths or [BUILTIN], SPECS)
    suites = open_suites([SPECS[name] for name in files], options)
    findings = [finding for spec, suite in suites.items() for finding in suite.lint(files[spec])]
    read_as = dict.fromkeys((spec, suite.version_of(file)) for spec, suite in suites.items() for file in files[spec])
    versions = list(dict.fromkeys(f"{spec} {each.version}" for spec, each in read_as))
    notices = [each.notice for _, each in read_as if each.notice]
    if select or ignore:
        findings = _filtered(findings, select, ignore)
    tally = tally_findings(findings, sum(map(len, files.values())))
    say([*_STYLES[style](findings), *draw_versions(versions, notices), tally], err=json_file == STDOUT)
    if json_file:
        save(json_file, encode_findings(findings, versions, notices))
    raise SystemExit(int(any(finding.severity is Severity.ERROR for finding in findings)))


def _filtered(findings: Sequence[Finding], select: Sequence[str], ignore: Sequence[str]) -> list[Finding]:
    rules = {rule.name for spec in SPECS.values() for rule in spec.rules()} | {finding.rule for finding in findings}
    wanted = (_named(select, rules) if select else rules) - _named(ignore, rules)
    return [finding for finding in findings if finding.rule in wanted]


def _named(lists: Sequence[str], rules: Collection[str]) -> set[str]:
    named = set()
    for pattern in (pattern.strip() for text in lists for pattern in text.split(",")):
        if not (matches := {rule for rule in rules if fnmatchcase(rule, pattern)}):
            raise CannotRun(f"`{pattern}` is not a lint rule. The rules are: {', '.join(sorted(rules))}.")
        named |= matches
    return named
