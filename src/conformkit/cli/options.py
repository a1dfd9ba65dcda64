"""The arguments and options that several commands take."""

import functools
import math
import re
import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any, TypeAlias

import click

from conformkit.runner.cases import LoadOptions
from conformkit.runner.errors import CannotRun
from conformkit.runner.playing import DEFAULT_TIMEOUT

Callback: TypeAlias = Callable[..., Any]

INPUT_FILE = click.Path(dir_okay=False, path_type=Path)
OUTPUT_FILE = click.Path(dir_okay=False, writable=True, allow_dash=True, path_type=Path)
_OWN_JSON = re.compile(rb'\{\s*"format": ')


def _import_plugins(ctx: click.Context, _: click.Parameter, names: tuple[str, ...]) -> tuple[str, ...]:
    if names and "" not in sys.path:
        sys.path.append("")
    for name in () if ctx.resilient_parsing else names:
        try:
            import_module(name)
        except Exception as error:
            if (file := Path(name)).is_file():
                raise CannotRun(
                    f"the plug-in `{name}` is a file, and a module's name is due. Name it `{file.stem}`, and run in its"
                    " folder or put that on PYTHONPATH."
                ) from None
            raise CannotRun(f"the plug-in `{name}` cannot be imported: {error!r}") from None
    return names


def _check_timeout(_: click.Context, __: click.Parameter, seconds: float) -> float:
    if math.isnan(seconds):
        raise click.BadParameter("nan is not a number of seconds.")
    return seconds


def complete_driver(_: click.Context, __: click.Parameter, typed: str) -> list[str]:
    from conformkit.drivers.opening import driver_forms
    from conformkit.suites import SPECS

    return [name for form in driver_forms(SPECS) if (name := "".join(form.partition(":")[:2])).startswith(typed)]


paths_argument = click.argument("paths", nargs=-1, metavar="[PATH]...", type=click.Path(path_type=Path))
keyword_option = click.option(
    "-k",
    "keywords",
    multiple=True,
    metavar="TEXT",
    help="Only the cases whose id contains TEXT. Takes `and`, `or` and `not`, and may be repeated.",
)
driver_option = click.option(
    "--driver",
    default="reference",
    metavar="DRIVER",
    shell_complete=complete_driver,
    help="The implementation: reference (the default), openarmature, jpack[:PATH], cli:FILE or exec:COMMAND.",
)
timeout_option = click.option(
    "--timeout",
    type=click.FloatRange(0.001, 86_400),
    default=DEFAULT_TIMEOUT,
    show_default=True,
    metavar="SECONDS",
    callback=_check_timeout,
    help="The time that one case may take.",
)
plugin_option = click.option(
    "--plugin",
    "plugins",
    multiple=True,
    metavar="MODULE",
    callback=_import_plugins,
    help="Import a module that adds directives or claims. May be repeated.",
)


version_option = click.option(
    "--spec-version",
    metavar="VERSION",
    help="The version of the spec. By default a suite tells, by its changelog, its manifest or its known fixtures.",
)


def output_option(name: str, what: str) -> Callable[[Callback], Callback]:
    """`--NAME FILE`, which the command receives as `NAME_file`."""
    parameter = f"{name.replace('-', '_')}_file"

    def decorate(callback: Callback) -> Callback:
        @click.option(f"--{name}", parameter, type=OUTPUT_FILE, help=f"Write {what}.")
        @functools.wraps(callback)
        def guarded(**arguments: Any) -> Any:
            if (file := arguments[parameter]) and file.is_file() and _would_destroy_input(file, name):
                raise CannotRun(f"--{name} {file}: that is an input, and would be overwritten. Name another file.")
            return callback(**arguments)

        return guarded

    return decorate


def _would_destroy_input(file: Path, option: str) -> bool:
    """Whether the command reads the file, or a suite would: `--json *.yaml` takes the first fixture for the report.

    Saved runs may be merged into one of them.
    """
    from conformkit.suites import SPECS

    with file.open("rb") as stream:
        head = stream.read(64)
    is_report = _OWN_JSON.match(head) is not None
    if not head or (is_report and option == "json"):
        return False
    ctx = click.get_current_context()
    inputs = (each for each in ctx.command.params if isinstance(each.type, click.Path) and each.type is not OUTPUT_FILE)
    given = (ctx.params.get(each.name or "") for each in inputs)
    paths = (path for value in given for path in (value if isinstance(value, tuple) else [value]))
    if any(path and Path(path).exists() and file.samefile(path) for path in paths):
        return True
    return not is_report and any(spec.is_input(file) for spec in SPECS.values())


def load_options(callback: Callback) -> Callback:
    """The options that govern loading, which the command receives together as `options`."""

    @click.option(
        "--errata/--no-errata", default=True, help="Apply the errata (the default), or take cases as written."
    )
    @click.option("--strict-homes", is_flag=True, help="Refuse every directive that has no clear home.")
    @click.option("--capability", metavar="NAME", help="The capability of fixtures whose folder does not tell it.")
    @version_option
    @plugin_option
    @functools.wraps(callback)
    def with_options(**arguments: Any) -> Any:
        own = {name: arguments.pop(name) for name in LoadOptions.__struct_fields__ if name in arguments}
        return callback(options=LoadOptions(**own), **arguments)

    return with_options
