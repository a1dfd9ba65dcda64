"""Running the suites on a mutant, in a process of its own under a time limit and a memory cap."""

import ast
import gc
import importlib.machinery
import multiprocessing
import os
import random
import resource
import sys
from collections.abc import Iterable, Iterator, Sequence
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Literal, NamedTuple, TypeAlias

import coverage
from msgspec.structs import replace

from conformkit.builtin import BUILTIN, is_builtin
from conformkit.drivers.reference import open_reference
from conformkit.runner import Case, LoadOptions, Verdict, run_case
from conformkit.suites import SPECS, load_cases
from mutants.sampling import ENGINES, SOURCE, Mutant, files_of

Fate: TypeAlias = Literal["public", "ours", "survived", "stillborn"]
"""Killed by a public case as upstream judges it, only by a law or a built-in case, by neither, or on being imported."""

# The engines, and the drivers that hold on to them. A judge keeps what it had imported, so no mutant judges itself.
_IMPORTED_AFRESH = (
    "conformkit.armature",
    "conformkit.jps",
    "conformkit.suites.judgment_pack.drivers.reference",
    "conformkit.suites.openarmature.drivers.reference",
)
_ON_IMPORT = -1
_CASE_SECONDS = 8
_MUTANT_SECONDS = 300
_MEMORY_BYTES = 2 * 2**30


class Trial(NamedTuple):
    """What became of a mutant, and the case that killed it."""

    fate: Fate
    killer: str = ""


def suite(corpora: Sequence[Path]) -> Iterator[Case]:
    """The public cases, and the built-in ones for their versions. One that several versions have alike comes once."""
    public = [case for corpus in corpora for case in load_cases([corpus])]
    versions = dict.fromkeys((case.spec, case.spec_version) for case in public)
    own = [case for spec, at in versions for case in load_cases([BUILTIN / spec], LoadOptions(spec_version=at))]
    seen = set()
    for case in (*public, *own):
        if not isinstance(case, Case):
            sys.exit(f"{case.id} cannot be loaded: {case.error.message}")
        key = (case.id, Path(case.file).read_bytes(), case.spec == "judgment-pack" and case.spec_version)
        if key not in seen:
            seen.add(key)
            yield replace(case, held_to_laws=True)


class Trials:
    """Knows which cases run each line of the engines, and so tries a mutant only on those that could notice it."""

    def __init__(self, cases: Iterable[Case]) -> None:
        self._cases = list(cases)
        random.Random(0).shuffle(self._cases)  # Neighbors are alike, so a killer comes sooner this way.
        self._cases.sort(key=lambda case: is_builtin(Path(case.file)))
        self._reached = _traced(self._cases)
        gc.freeze()

    def cases_for(self, mutant: Mutant) -> list[Case]:
        """The public ones come first. What is made on import may be read by any case that uses the engine."""
        lines, reached = _statement_of(mutant), self._reached[mutant.site.file]
        indices = {index for line in lines for index in reached.get(line, ())}
        if _ON_IMPORT in indices or not lines:
            files = (self._reached[file] for file in files_of(mutant.engine))
            indices = {index for file in files for cases in file.values() for index in cases}
        return [self._cases[index] for index in sorted(indices - {_ON_IMPORT})]


def tried(mutant: Mutant, cases: Sequence[Case]) -> Trial:
    """Play the cases until one kills the mutant. This process has played them all, so its fork starts warm."""
    context = multiprocessing.get_context("fork")
    answers, outlet = context.Pipe(duplex=False)
    child = context.Process(target=lambda: outlet.send(_play(mutant, cases)))
    child.start()
    outlet.close()
    try:
        return answers.recv() if answers.poll(_MUTANT_SECONDS) else Trial("ours", "the time limit")
    except EOFError:
        return Trial("ours", "the death of its process")
    finally:
        child.kill()
        child.join()


def _traced(cases: Sequence[Case]) -> dict[Path, dict[int, set[int]]]:
    """For each line of each file, the indices of the cases that run it."""
    files = [file for engine in ENGINES for file in files_of(engine)]
    measuring = coverage.Coverage(data_file=None, include=list(map(str, files)))
    _forget_engines()
    with measuring.collect():
        measuring.switch_context(str(_ON_IMPORT))
        modules = [_import(file) for file in files]
        caches = [each for module in modules for each in vars(module).values() if hasattr(each, "cache_clear")]
        driver = open_reference(SPECS.values())
        for index, case in enumerate(cases):
            measuring.switch_context(str(index))
            for cache in caches:  # Or what fills one would seem to matter to its first case alone.
                cache.cache_clear()
            if not (result := run_case(case, driver)).acceptable:
                sys.exit(f"{case.id} is {result.verdict} without any mutant.")
    contexts = measuring.get_data().contexts_by_lineno
    return {file: {line: set(map(int, own)) for line, own in contexts(str(file)).items()} for file in files}


def _statement_of(mutant: Mutant) -> range:
    """The lines of the innermost statement around the mutant. Empty outside a function's body, as for a default."""
    nodes, line = list(ast.walk(ast.parse(mutant.site.file.read_text()))), mutant.site.line
    functions = (node for node in nodes if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef))
    if not any(each.body[0].lineno <= line <= each.end_lineno for each in functions):
        return range(0)
    spans = (range(node.lineno, node.end_lineno + 1) for node in nodes if isinstance(node, ast.stmt))
    return min((span for span in spans if line in span), key=len)


def _play(mutant: Mutant, cases: Sequence[Case]) -> Trial:
    resource.setrlimit(resource.RLIMIT_AS, (_MEMORY_BYTES, _MEMORY_BYTES))
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())
    try:
        _plant(mutant)
    except Exception:
        return Trial("stillborn")
    driver = open_reference({SPECS[case.spec] for case in cases})
    trial = Trial("survived")
    for case in cases:
        is_ours = is_builtin(Path(case.file))
        if is_ours and trial.fate == "ours":
            break
        if not (result := run_case(case, driver, _CASE_SECONDS)).acceptable:
            by_law = result.verdict is Verdict.FAILED and all(each.path.startswith("law:") for each in result.failures)
            trial = Trial("ours" if is_ours or by_law else "public", f"{case.id}: {result.verdict}")
            if trial.fate == "public":
                break
    return trial


def _plant(mutant: Mutant) -> None:
    """Import the mutant's engine afresh, and this one file from the mutant's text."""
    _forget_engines()
    loader, real = importlib.machinery.SourceFileLoader, importlib.machinery.SourceFileLoader.get_code
    loader.get_code = lambda self, name: (
        compile(mutant.code, self.path, "exec") if Path(self.path) == mutant.site.file else real(self, name)
    )
    _import(mutant.site.file)


def _forget_engines() -> None:
    for name in [name for name in sys.modules if name.startswith(_IMPORTED_AFRESH)]:
        del sys.modules[name]
        package, _, module = name.rpartition(".")
        if package in sys.modules:
            vars(sys.modules[package]).pop(module, None)


def _import(file: Path) -> ModuleType:
    return import_module(".".join(file.relative_to(SOURCE.parent).with_suffix("").parts).removesuffix(".__init__"))
