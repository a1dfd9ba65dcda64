"""`conformkit claim`."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NoReturn

import click

from conformkit.cli.console import say
from conformkit.cli.options import driver_option, timeout_option, version_option
from conformkit.drivers import open_driver
from conformkit.reports.text import printable
from conformkit.runner import CannotRun, Result, Verdict, run_case
from conformkit.runner.collection import discover, named_versions
from conformkit.runner.storage import read_file
from conformkit.suites import SPECS
from conformkit.suites.judgment_pack.claim import ERRATA_FILE, blockers, read_errata, write_claim
from conformkit.suites.judgment_pack.load import Group, cases_of
from conformkit.suites.judgment_pack.manifest import Manifest, ManifestError, read_manifest
from conformkit.suites.judgment_pack.release import Release, release_of
from conformkit.suites.judgment_pack.scenario import SPEC


@click.command("claim")
@click.argument("path", type=click.Path(path_type=Path))
@driver_option
@timeout_option
@version_option
def command(path: Path, driver: str, timeout: float, spec_version: str | None) -> None:
    """Run the released Judgment Pack corpus at PATH, and print the one claim that §3.4.1 allows.

    If something blocks the claim, say what, and exit with status 1.

    \b
    Example:
      conformkit claim judgment-pack-spec --driver jpack
    """
    named = named_versions([SPECS[SPEC]], spec_version).get(SPEC)
    manifests = _read_manifests(path, named)
    corpus, release = _released_corpus(manifests)
    errata_file = corpus.file.with_name(ERRATA_FILE)
    errata = read_errata(read_file(errata_file).decode(errors="replace"), release) if errata_file.exists() else []
    with open_driver(driver, SPECS, specs=[SPEC], timeout=timeout) as opened:
        info = opened.info
        results = [run_case(case, opened, timeout) for manifest in manifests for case in cases_of(manifest)]
    _warn_of(result for result in results if result.group != Group.RELEASED)
    verdicts = {result.id.partition("::")[2]: result.verdict for result in results if result.group == Group.RELEASED}
    target = release.version if named or SPEC in info.follows else info.specs.get(SPEC, "").removeprefix("v")
    if found := list(blockers(target, release, verdicts, errata)):
        _refuse(found)
    implementation = f"{'Conformkit' if driver == 'reference' else info.name} {info.version}"
    say(map(printable, write_claim(implementation, release, verdicts, errata)))


def _read_manifests(path: Path, named: str | None) -> list[Manifest]:
    manifests = []
    for file in discover([path], {SPEC: SPECS[SPEC]})[SPEC]:
        try:
            manifests.append(read_manifest(file, named))
        except ManifestError as error:
            say([printable(f"warning: {file}:{error.line}: {error}")], err=True)
    return [manifest for manifest in manifests if manifest.kind != "documents"]


def _released_corpus(manifests: Sequence[Manifest]) -> tuple[Manifest, Release]:
    found = [(manifest, release) for manifest in manifests if (release := release_of(manifest))]
    if not found:
        _refuse(["there is no released evaluation corpus here, and staged or own rows support no claim"])
    if len(found) > 1:
        raise CannotRun(f"give one released corpus, not {' and '.join(str(each.file) for each, _ in found)}")
    corpus, release = found[0]
    if changes := [f"the corpus has changed: {change}" for _, change in release.changes(corpus)]:
        _refuse(changes)
    return corpus, release


def _warn_of(unreleased: Iterable[Result]) -> None:
    note = "No claim cites this row, but the implementation may be breaking the spec."
    amiss = (result for result in unreleased if result.verdict in (Verdict.FAILED, Verdict.ERROR))
    say((printable(f"warning: {result.id}: {result.verdict}. {note}") for result in amiss), err=True)


def _refuse(reasons: Iterable[str]) -> NoReturn:
    say(["No claim can be made:", *(f"  {printable(reason)}" for reason in reasons)], err=True)
    raise SystemExit(1)
