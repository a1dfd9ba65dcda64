"""The report files that `run` and `report` can write."""

import functools
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import click

from conformkit.cli.console import STDOUT, save
from conformkit.cli.options import Callback, output_option
from conformkit.reports.diff import Diff
from conformkit.reports.markdown import encode_markdown
from conformkit.reports.matrix import Matrix
from conformkit.runner.errors import CannotRun
from conformkit.runner.merging import join_runs
from conformkit.runner.runs import Run, encode_run


def _only_run(matrix: Matrix) -> Run:
    first, *others = matrix.runs.values()
    return join_runs([first, *others]) if others else first


def _junit(matrix: Matrix, _: Diff | None, *, strict: bool = False) -> bytes:
    from conformkit.reports.junit import encode_junit

    return encode_junit(_only_run(matrix), strict=strict)


def _html(matrix: Matrix, diff: Diff | None) -> bytes:
    from conformkit.reports.pages import encode_page

    return encode_page(matrix, diff)


def _badge(matrix: Matrix, _: Diff | None) -> bytes:
    from conformkit.reports.pages import encode_badge

    return encode_badge(_only_run(matrix))


class _Format(NamedTuple):
    help: str
    encode: Callable[[Matrix, Diff | None], bytes]
    holds_one_run: bool


_FORMATS = {
    "json": _Format("the results as JSON", lambda matrix, _: encode_run(_only_run(matrix)), True),
    "junit": _Format("JUnit XML", _junit, True),
    "junit-strict": _Format("JUnit XML that fits Jenkins's schema", functools.partial(_junit, strict=True), True),
    "html": _Format("a self-contained page", _html, False),
    "markdown": _Format("Markdown for a CI summary", encode_markdown, False),
    "badge": _Format("an SVG badge", _badge, True),
}


class Outputs(NamedTuple):
    """The file for each format that was asked for."""

    files: Mapping[str, Path]

    @property
    def take_stdout(self) -> bool:
        return STDOUT in self.files.values()

    @property
    def need_one_run(self) -> bool:
        return any(_FORMATS[name].holds_one_run for name in self.files)

    def write(self, matrix: Matrix, diff: Diff | None = None) -> None:
        """One file that cannot be written does not cost the others."""
        refusals = []
        for name, path in self.files.items():
            try:
                save(path, _FORMATS[name].encode(matrix, diff))
            except CannotRun as refusal:
                refusals.append(str(refusal))
        if refusals:
            raise CannotRun("\n".join(refusals))


def output_options(callback: Callback) -> Callback:
    """An option for each format, which the command receives together as `outputs`."""

    @functools.wraps(callback)
    def with_outputs(**arguments: Any) -> Any:
        files = {name: path for name in _FORMATS if (path := arguments.pop(f"{name.replace('-', '_')}_file"))}
        if len({path.resolve() for path in files.values()}) < len(files):
            raise click.UsageError("Two reports cannot go to the same file.")
        return callback(outputs=Outputs(files), **arguments)

    decorated: Callback = with_outputs
    for name, kind in reversed(_FORMATS.items()):
        decorated = output_option(name, kind.help)(decorated)
    return decorated
