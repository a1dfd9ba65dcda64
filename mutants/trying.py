"""Running the suites on a mutant, in a process of its own under a time limit and a memory cap."""

import ast
import importlib.machinery
import multiprocessing
import os
import resource
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Literal, TypeAlias

import coverage
from msgspec.structs import replace

from conformkit.builtin import BUILTIN, is_builtin
from conformkit.drivers.reference import open_reference
from conformkit.runner import Case, LoadOptions, Verdict, run_case
from conformkit.suites import SPECS, load_cases
from mutants.sampling import SOURCE, Mutant

Fate: TypeAlias = Literal["public", "ours", "survived"]
"""Killed by a public case as upstream judges it, killed only by a law or a built-in case, or neither."""

_ENGINES = ("conformkit.armature", "conformkit.jps")
_CASE_SECONDS = 3
_MUTANT_SECONDS = 300
_MEMORY_BYTES = 2 * 2**30


class Trials:
    """Knows which cases run each line of the engines, and so tries a mutant only on those that could notice it."""

    def __init__(self, corpora: Sequence[Path]) -> None:
        self._cases = list(_cases(corpora))
        self._reached, libraries = _in_child(self._trace, None)
        for name in libraries:  # Each mutant's process then has only the engine left to import.
            with suppress(ImportError):
                import_module(name)

    def fate(self, mutant: Mutant) -> Fate:
        """A mutant whose process dies or hangs is killed, by the kind of case that was being played."""
        reached = self._reached[str(mutant.site.file)]
        lines = _lines_of(mutant)
        indices = set().union(*(cases for line, cases in reached.items() if lines is None or line in lines))
        if lines is None or mutant.engine == "jps":  # A constant may be read anywhere, and so may a cached grammar.
            indices |= {
                index
                for index, case in enumerate(self._cases)
                if (case.spec == "judgment-pack") == (mutant.engine == "jps")
            }
        cases = [self._cases[index] for index in sorted(indices) if index >= 0]
        public = [case for case in cases if not is_builtin(Path(case.file))]
        found = _in_child(lambda: _play(mutant, public), "public", _MUTANT_SECONDS) if public else "survived"
        if found == "survived" and (own := cases[len(public) :]):
            return (
                "survived" if _in_child(lambda: _play(mutant, own), "ours", _MUTANT_SECONDS) == "survived" else "ours"
            )
        return found

    def _trace(self) -> tuple[dict[str, dict[int, set[int]]], list[str]]:
        """For each line of each file, the cases that run it. Also the libraries that playing imports."""
        measuring = coverage.Coverage(data_file=None, include=[f"{SOURCE}/armature/*", f"{SOURCE}/jps/*"])
        measuring.start()
        measuring.switch_context("-1")
        driver = open_reference(SPECS.values())
        for index, case in enumerate(self._cases):
            measuring.switch_context(str(index))
            if not (result := run_case(replace(case, held_to_laws=True), driver)).acceptable:
                sys.exit(f"{case.id} is {result.verdict} without any mutant.")
        measuring.stop()
        data, reached = measuring.get_data(), defaultdict(dict)
        for file in data.measured_files():
            reached[file] = {
                line: {int(each or -1) for each in own} for line, own in data.contexts_by_lineno(file).items()
            }
        return reached, [name for name in sys.modules if not name.startswith("conformkit")]


def _cases(corpora: Sequence[Path]) -> Iterator[Case]:
    """The public cases, and then the built-in ones for their versions. One that several have alike is kept once."""
    public = [case for corpus in corpora for case in load_cases([corpus])]
    versions = dict.fromkeys((case.spec, case.spec_version) for case in public)
    own = [case for spec, at in versions for case in load_cases([BUILTIN / spec], LoadOptions(spec_version=at))]
    seen = set()
    for case in (case for case in (*public, *own) if isinstance(case, Case)):
        if (
            key := (case.id, Path(case.file).read_bytes(), case.spec == "judgment-pack" and case.spec_version)
        ) not in seen:
            seen.add(key)
            yield case


def _lines_of(mutant: Mutant) -> range | None:
    """The lines of the innermost statement around the mutant, or None if that runs on import, as a default does."""
    nodes, line = list(ast.walk(ast.parse(mutant.site.file.read_text()))), mutant.site.line
    functions = (node for node in nodes if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef))
    if not any(each.body[0].lineno <= line <= each.end_lineno for each in functions):
        return None
    spans = (range(node.lineno, node.end_lineno + 1) for node in nodes if isinstance(node, ast.stmt))
    return min((span for span in spans if line in span), key=len, default=range(line, line + 1))


def _play(mutant: Mutant, cases: Sequence[Case]) -> Fate:
    resource.setrlimit(resource.RLIMIT_AS, (_MEMORY_BYTES, _MEMORY_BYTES))
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())
    _plant(mutant)
    driver = open_reference({SPECS[case.spec] for case in cases})
    fate: Fate = "survived"
    for case in cases:
        result = run_case(replace(case, held_to_laws=True), driver, _CASE_SECONDS)
        if result.verdict is Verdict.FAILED and all(each.path.startswith("law:") for each in result.failures):
            fate = "ours"
        elif not result.acceptable:
            return "public"
    return fate


def _plant(mutant: Mutant) -> None:
    """Have the engines imported afresh, and this one file from the mutant's text."""
    for name in [name for name in sys.modules if name.startswith(_ENGINES)]:
        del sys.modules[name]
    for name in ("armature", "jps"):
        vars(sys.modules["conformkit"]).pop(name, None)
    loader, real = importlib.machinery.SourceFileLoader, importlib.machinery.SourceFileLoader.get_code
    loader.get_code = lambda self, name: (
        compile(mutant.code, self.path, "exec") if Path(self.path) == mutant.site.file else real(self, name)
    )


def _in_child(work: Callable[[], object], otherwise: object, seconds: float | None = None) -> object:
    """What the work returns in a forked process, or `otherwise` if that dies or takes too long."""
    context = multiprocessing.get_context("fork")
    answers, outlet = context.Pipe(duplex=False)
    child = context.Process(target=lambda: outlet.send(work()))
    child.start()
    outlet.close()
    try:
        return answers.recv() if answers.poll(seconds) else otherwise
    except EOFError:
        return otherwise
    finally:
        child.kill()
        child.join()
