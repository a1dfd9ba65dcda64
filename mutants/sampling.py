"""Drawing a seeded sample of cosmic-ray's mutants of the engines."""

import ast
import hashlib
import warnings
from collections.abc import Iterator
from difflib import unified_diff
from functools import cache
from pathlib import Path
from typing import NamedTuple

from cosmic_ray.ast import ast_nodes, get_ast
from cosmic_ray.mutating import mutate_code
from cosmic_ray.operators.operator import Operator
from cosmic_ray.plugins import get_operator, operator_names

SOURCE = Path(__file__).parents[1] / "src" / "conformkit"

# A file belongs to the first engine that has a pattern for it.
ENGINES = {
    "pipeline": [
        "armature/pipeline/*.py",
        "armature/checkpoint/*.py",
        *(f"armature/graph/{name}.py" for name in ("branches", "concurrency", "fan_out", "recording", "resumption")),
        *(f"armature/{name}.py" for name in ("_migrations", "_positions")),
    ],
    "graph": [
        "armature/graph/*.py",
        *(f"armature/{name}.py" for name in ("_delivery", "_interrupts", "_place", "context", "errors", "events")),
    ],
    "llm": ["armature/llm/**/*.py", "armature/_http/*.py", "armature/_calls.py", "armature/_records.py"],
    "retrieval": ["armature/retrieval/*.py"],
    "jps": ["jps/*.py"],
}
# What the engines offer beyond their specs. No fixture could ask for it.
_UNSPECIFIED = [
    *(f"armature/checkpoint/{name}.py" for name in ("postgres", "sqlite")),
    *(f"armature/graph/{name}.py" for name in ("mermaid", "rebasing", "streaming", "tenure")),
    *(f"jps/{name}.py" for name in ("batch", "explanation", "locations", "writing")),
]
_NEED_ARGUMENTS = ("core/VariableInserter", "core/VariableReplacer")
# Nearly all the operators are of these two families. Each is shown only the kind of node that it can change.
_NODE_TYPES = {"core/ReplaceBinaryOperator": "operator", "core/ReplaceComparisonOperator": "comparison"}
_PUNCTUATION = frozenset("()[]{},.:=\n")


class Site(NamedTuple):
    """One way to mutate one place: an operator, and which of its occurrences in the file."""

    file: Path
    operator: str
    occurrence: int
    line: int


class Mutant(NamedTuple):
    """`key` names it by what it changes, so it stays the same while other lines come and go."""

    engine: str
    key: str
    site: Site
    code: str

    def __str__(self) -> str:
        changes = unified_diff(self.site.file.read_text().splitlines(), self.code.splitlines(), n=0)
        lines = (f"  {line[0]} {line[1:].strip()}" for line in list(changes)[3:] if line[1:].strip())
        return "\n".join([f"{self.key} {self.site.file.relative_to(SOURCE)}:{self.site.line}", *lines])


def files_of(engine: str) -> list[Path]:
    """The engine's share of the population."""
    taken = {SOURCE / name for name in _UNSPECIFIED}
    for name, patterns in ENGINES.items():
        files = {file for pattern in patterns for file in SOURCE.glob(pattern)} - taken
        if name == engine:
            return sorted(files)
        taken |= files
    raise KeyError(engine)


def drawn(engine: str, seed: int) -> Iterator[Mutant]:
    """One mutant at each place, in the order of a hash of the place's text, so that other edits keep the sample."""
    places = {name: sites for file in files_of(engine) for name, sites in _places(file).items()}
    for name in sorted(places, key=lambda name: _hash(seed, name)):
        site = min(places[name], key=lambda site: _hash(seed, name, site.operator))
        source = site.file.read_text()
        code = mutate_code(source, get_operator(site.operator)(), site.occurrence)
        if _compiles(code):
            yield Mutant(engine, _hash(name, site.operator)[:10], site, code)


def _compiles(code: str) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            return bool(compile(code, "mutant", "exec"))
    except SyntaxError:
        return False


@cache
def _operators() -> dict[str, Operator]:
    return {name: get_operator(name)() for name in sorted(operator_names()) if name not in _NEED_ARGUMENTS}


def _places(file: Path) -> dict[str, list[Site]]:
    source = file.read_text()
    lines, types = source.split("\n"), list(_annotations(source))
    nodes = [node for node in ast_nodes(get_ast(source)) if getattr(node, "value", None) not in _PUNCTUATION]
    shown = {family: [node for node in nodes if node.type == kind] for family, kind in _NODE_TYPES.items()}
    found: dict[tuple[int, int], list[Site]] = {}
    for name, operator in _operators().items():
        candidates = shown.get(name.partition("_")[0], nodes)
        starts = (start for node in candidates for start, _ in operator.mutation_positions(node))
        for occurrence, start in enumerate(starts):
            if not any(first <= start < last for first, last in types):
                found.setdefault(start, []).append(Site(file, name, occurrence, start[0]))
    places: dict[str, list[Site]] = {}
    for (line, column), sites in sorted(found.items()):
        name = f"{file.relative_to(SOURCE)} {lines[line - 1]} {column}"
        while name in places:
            name += "'"
        places[name] = sites
    return places


def _annotations(source: str) -> Iterator[tuple[tuple[int, int], tuple[int, int]]]:
    """Where types are written. A changed `|` there is no fault that a program could have."""
    for node in ast.walk(ast.parse(source)):
        is_alias = isinstance(node, ast.AnnAssign) and ast.unparse(node.annotation) == "TypeAlias"
        for written in (getattr(node, "annotation", None), getattr(node, "returns", None), is_alias and node.value):
            if written:
                yield (written.lineno, written.col_offset), (written.end_lineno, written.end_col_offset)


def _hash(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()
