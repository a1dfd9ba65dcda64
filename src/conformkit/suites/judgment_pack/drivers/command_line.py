"""Drives an evaluator that takes files as arguments and prints JSON: `--driver jpack` and `--driver cli:FILE`."""

import re
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
from msgspec import UNSET
from msgspec.structs import replace

from conformkit.runner import jsontext
from conformkit.runner.driver import DriverError, DriverInfo, Json, Unsupported
from conformkit.runner.errors import CannotRun
from conformkit.runner.results import Category
from conformkit.suites.judgment_pack.drivers.configuration import (
    Configuration,
    EvaluateCall,
    ValidateCall,
    read_configuration,
)
from conformkit.suites.judgment_pack.drivers.process import Finished, call
from conformkit.suites.judgment_pack.scenario import EVALUATE, SPEC, VALIDATE, WORK_BUDGET, Evaluate, Scenario

_VERSION = re.compile(rb"\d+\.\d+[\w.+-]*")
_VERSION_SECONDS = 10.0
_TAIL_BYTES = 2048


def open_jpack(path: str) -> "CommandLineDriver":
    configuration = read_configuration(Path(__file__).with_name("jpack.toml"))
    return CommandLineDriver(replace(configuration, command=(_executable(path or "jpack", Path()),)))


def open_configured(file: str) -> "CommandLineDriver":
    """The command runs in the file's folder, or in its `directory` as seen from there."""
    configuration = read_configuration(Path(file))
    directory = Path(file).absolute().parent / (configuration.directory or "")
    if not directory.is_dir():
        raise CannotRun(f"{file}: the directory {directory} does not exist")
    program, *arguments = configuration.command
    command = (_executable(program, directory), *arguments)
    return CommandLineDriver(replace(configuration, command=command, directory=str(directory)))


def _executable(program: str, directory: Path) -> str:
    if found := shutil.which(program if Path(program).name == program else str(directory.absolute() / program)):
        return str(Path(found).absolute())
    raise CannotRun(f"the evaluator `{program}` is not an executable file, nor on the PATH")


class CommandLineDriver:
    """One process for each Scenario."""

    def __init__(self, configuration: Configuration) -> None:
        self._configuration = configuration
        offers = {
            VALIDATE: configuration.validate,
            EVALUATE: configuration.evaluate,
            WORK_BUDGET: configuration.evaluate and configuration.evaluate.work_budget_option,
        }
        capabilities = frozenset(name for name, offered in offers.items() if offered)
        self.info = DriverInfo(configuration.name, self._version(), {SPEC: configuration.spec_version}, capabilities)

    def play(self, spec: str, scenario: Json, timeout: float) -> Json:
        task, configuration = msgspec.convert(scenario, Scenario), self._configuration
        with TemporaryDirectory(prefix="conformkit-") as folder:
            if isinstance(task, Evaluate) and (evaluate := configuration.evaluate):
                return _evaluated(evaluate, self._call(_evaluate_arguments(evaluate, task, folder), folder, timeout))
            if not isinstance(task, Evaluate) and (validate := configuration.validate):
                return _validated(validate, self._call(_arguments(validate, task, folder, {}), folder, timeout))
        raise Unsupported(f"the configuration has no [{scenario['task']}] table")

    def close(self) -> None:
        """No process is kept."""

    def _call(self, arguments: Sequence[str], folder: str, timeout: float) -> Finished:
        configuration = self._configuration
        command = [*configuration.command, *arguments]
        return call(command, configuration.directory or folder, timeout, configuration.unset)

    def _version(self) -> str:
        if arguments := self._configuration.version_arguments:
            with suppress(DriverError), TemporaryDirectory(prefix="conformkit-") as folder:
                finished = self._call(arguments, folder, _VERSION_SECONDS)
                if finished.status == 0 and (found := _VERSION.search(finished.stdout)):
                    return found[0].decode()
        return self._configuration.version


def _evaluate_arguments(how: EvaluateCall, task: Evaluate, folder: str) -> list[str]:
    evidence = [] if task.evidence is None else [_save(folder, "evidence", task.evidence)]
    budget = [] if task.work_budget is None else [str(task.work_budget)]
    options = {
        "{evidence}": _option(how.evidence_option, evidence, "an evidence document"),
        "{work_budget}": _option(how.work_budget_option, budget, "a work budget"),
    }
    facts = _save(folder, "facts", task.facts)
    return [argument.replace("{facts}", facts) for argument in _arguments(how, task, folder, options)]


def _arguments(
    how: EvaluateCall | ValidateCall, task: Scenario, folder: str, options: Mapping[str, list[str]]
) -> list[str]:
    extensions = _option(how.extension_option, task.supported_extensions, "a supported extension")
    version = [how.version_option, task.version] if how.version_option else []
    options = {**options, "{extensions}": extensions, "{version}": version}
    slots = [*how.arguments, *(slot for slot in options if slot not in how.arguments)]
    pack = _save(folder, "pack", task.pack)
    return [argument for slot in slots for argument in options.get(slot, [slot.replace("{pack}", pack)])]


def _option(option: str | None, values: Sequence[str], what: str) -> list[str]:
    if option is None and values:
        raise Unsupported(f"the command has no option for {what}")
    # A manifest chooses the names of extensions, and must not get to choose the command's options.
    if dashed := [value for value in values if value.startswith("-")]:
        raise DriverError(Category.SCHEMA_INVALID, f"`{dashed[0]}` would be read as an option, not as {what}")
    return [part for value in values for part in (option or "", value)]


def _save(folder: str, name: str, content: bytes) -> str:
    file = Path(folder, f"{name}.json")
    file.write_bytes(content)
    return str(file)


def _evaluated(how: EvaluateCall, finished: Finished) -> Json:
    _require_exit(finished)
    observation = _pick(finished, {"disposition": how.disposition})
    error = _pick(finished, {"class": how.error_class, "phase": how.error_phase, "message": how.error_message})
    if "class" in error:
        return observation | {"error": error}
    if not observation or finished.status:
        raise _no_answer(finished, f"neither an error class at `{how.error_class}` nor a clean disposition")
    return observation


def _validated(how: ValidateCall, finished: Finished) -> Json:
    _require_exit(finished)
    observation = _pick(finished, {"result": how.result, "layer": how.layer})
    if len(observation) < 2:
        raise _no_answer(finished, f"no result at `{how.result}` with a layer at `{how.layer}`")
    diagnostic = _pick(finished, {"code": how.code, "path": how.pointer, "message": how.message})
    if how.advisories is not None:
        observation |= {"advisories": []} | _pick(finished, {"advisories": how.advisories})
    return observation | {"diagnostics": [{"path": ""} | diagnostic] if "code" in diagnostic else []}


def _require_exit(finished: Finished) -> None:
    if finished.crashed:
        raise _no_answer(finished, "nothing that counts, since that status is a crash")


def _pick(finished: Finished, paths: Mapping[str, str]) -> dict[str, Json]:
    """What either stream holds at each path. Both are read, so that a disposition beside an error is seen."""
    picked: dict[str, Json] = {}
    for stream in (finished.stderr, finished.stdout):
        answer = _answer_in(stream)
        picked |= {name: found for name, path in paths.items() if (found := _follow(answer, path)) is not UNSET}
    return picked


def _answer_in(stream: bytes) -> Json:
    """The stream as JSON, or else its last line, since logs may come first."""
    for text in (stream, stream.rstrip().rpartition(b"\n")[2]):
        with suppress(ValueError):
            return jsontext.decode(text)
    return UNSET


def _follow(value: Json, path: str) -> Json:
    try:
        for step in filter(None, path.split(".")):
            value = value[int(step) if isinstance(value, list) else step]
    except (LookupError, TypeError, ValueError):
        return UNSET
    return value


def _no_answer(finished: Finished, lack: str) -> DriverError:
    tail = (finished.stderr.strip() or finished.stdout.strip())[-_TAIL_BYTES:].decode(errors="replace")
    category = Category.DRIVER_CRASHED if finished.status else Category.DRIVER_PROTOCOL
    return DriverError(category, f"it exited with status {finished.status}, and gave {lack}\n{tail}".strip())
