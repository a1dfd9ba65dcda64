"""The file that says how to call a command-line evaluator, and where its JSON answer keeps each part."""

from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from conformkit.runner import tomltext
from conformkit.runner.errors import CannotRun
from conformkit.runner.storage import require_format
from conformkit.suites.judgment_pack.scenario import OLDEST

FORMAT = 1


class _Call(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """`{pack}` and `{facts}` in `arguments` become file names.

    An option is added when the Scenario calls for it: in the place of `{evidence}`, `{extensions}`,
    `{work_budget}` or `{version}`, or else at the end. The other members are dotted paths into the answer, where -1 is
    a last item.
    """

    arguments: tuple[str, ...]
    extension_option: str | None = None
    version_option: str | None = None


class EvaluateCall(_Call, frozen=True, kw_only=True):
    evidence_option: str | None = None
    work_budget_option: str | None = None
    disposition: str = "disposition"
    error_class: str = "error.class"
    error_phase: str = "error.phase"
    error_message: str = "error.message"


class ValidateCall(_Call, frozen=True, kw_only=True):
    result: str = "result"
    layer: str = "layer"
    code: str = "diagnostics.0.code"
    pointer: str = "diagnostics.0.pointer"
    message: str = "diagnostics.0.message"
    advisories: str | None = None


class Configuration(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """`directory` is where the command runs. Without one, it runs in an empty folder of its own.

    `unset` names the environment variables that it does not inherit.
    """

    format: int = FORMAT
    name: str
    command: Annotated[tuple[str, ...], Meta(min_length=1)]
    directory: str | None = None
    unset: tuple[str, ...] = ()
    version: str = "unknown"
    version_arguments: tuple[str, ...] = ()
    spec_version: str = OLDEST
    evaluate: EvaluateCall | None = None
    validate: ValidateCall | None = None

    def __post_init__(self) -> None:
        if not (self.evaluate or self.validate):
            raise ValueError("it needs an [evaluate] table, a [validate] table, or both")
        for call, name in ((self.validate, "{pack}"), (self.evaluate, "{pack}"), (self.evaluate, "{facts}")):
            if call and not any(name in argument for argument in call.arguments):
                raise ValueError(f"`arguments` must hold {name}")


def read_configuration(file: Path) -> Configuration:
    table = tomltext.read(file)
    require_format(file, {"format": FORMAT} | table, FORMAT, "driver configuration")
    try:
        return msgspec.convert(table, Configuration)
    except ValueError as error:
        raise CannotRun(f"{file}: {error}") from None
