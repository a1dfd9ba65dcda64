"""`conformkit pack validate`."""

from collections.abc import Sequence
from itertools import chain, islice

import click
import msgspec

from conformkit import jps
from conformkit.cli.console import say
from conformkit.cli.pack.inputs import extension_option, format_options, read_file
from conformkit.jps.writing import to_json
from conformkit.reports.packs import draw_advisories, draw_labels, draw_validation
from conformkit.runner.errors import CannotRun

_MOST_ADVISORIES = 100


@click.command("validate")
@click.argument("files", nargs=-1, required=True, metavar="FILE...", type=click.Path(allow_dash=True))
@click.option("--strict", is_flag=True, help="Make an error of an exact overlap of two rules.")
@extension_option
@format_options
def command(files: Sequence[str], strict: bool, supported: Sequence[str], style: str, as_json: bool) -> None:
    """Check packs. The exit status is 1 if one is invalid or unsupported, and 2 if one cannot be read.

    Rules that overlap get a warning, and leave a pack valid.

    \b
    Example:
      conformkit pack validate packs/*.json
    """
    status = 0
    for file in files:
        try:
            is_sound = _validate(file, supported, strict=strict, as_json=as_json or style == "json")
        except CannotRun as unreadable:
            say([f"conformkit: {unreadable}"], err=True)
            status = 2
        else:
            status = max(status, int(not is_sound))
    raise SystemExit(status)


def _validate(file: str, supported: Sequence[str], *, strict: bool, as_json: bool) -> bool:
    content = read_file(file)
    validation = jps.validate(content, supported_extensions=supported)
    pack = jps.load_pack(content) if validation else None
    # The advisory came with 0.3.0, so an older pack gets it only on request.
    overlaps = pack.overlaps() if pack and (strict or pack.spec_version != "0.2.0-draft") else iter(())
    found = list(islice(overlaps, _MOST_ADVISORIES + 1))
    shown, more = found[:_MOST_ADVISORIES], len(found) > _MOST_ADVISORIES
    if as_json:
        advisories = {"advisories": [each.as_json() for each in shown], "more_advisories": more} if shown else {}
        say([to_json({"file": file, **msgspec.to_builtins(validation), **advisories}, compact=True)])
    else:
        say(draw_advisories(file, shown, more=more, strict=strict))
        say(draw_validation(file, validation))
        say(draw_labels(next((each for each in pack.annotations if each.kind == "pack"), None), "  ") if pack else ())
    return validation.valid and not (strict and any(each.certainty == "exact" for each in chain(found, overlaps)))
