"""Drawing a seeded sample of cosmic-ray's mutants of the engines."""

import ast
import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from cosmic_ray.ast import ast_nodes, get_ast
from cosmic_ray.mutating import mutate_code
from cosmic_ray.plugins import get_operator, operator_names

SOURCE = Path(__file__).parents[1] / "src" / "conformkit"

ENGINES = {
    "graph": ["armature/graph/*.py", "armature/_delivery.py"],
    "pipeline": ["armature/pipeline/*.py", "armature/checkpoint/*.py"],
    "llm": ["armature/llm/**/*.py", "armature/_http/*.py"],
    "retrieval": ["armature/retrieval/*.py"],
    "jps": ["jps/*.py"],
}
# No fixture can ask for what these do.
_UNSPECIFIED = ("postgres.py", "batch.py", "explanation.py")
_NEED_ARGUMENTS = ("core/VariableInserter", "core/VariableReplacer")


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
    old: str
    new: str
    code: str


def sample(engine: str, count: int, seed: int) -> list[Mutant]:
    """One mutant at each of `count` places. They are drawn by a hash of their text, which other edits keep."""
    files = sorted(
        {file for pattern in ENGINES[engine] for file in SOURCE.glob(pattern) if file.name not in _UNSPECIFIED}
    )
    places = {name: sites for file in files for name, sites in _places(file).items()}
    mutants = []
    for name in sorted(places, key=lambda name: _hash(seed, name)):
        site = min(places[name], key=lambda site: _hash(seed, name, site.operator))
        source = site.file.read_text()
        code = mutate_code(source, get_operator(site.operator)(), site.occurrence)
        if not _compiles(code):
            continue
        pairs = zip(source.split("\n"), code.split("\n"), strict=False)
        old, new = next((old.strip(), new.strip()) for old, new in pairs if old != new)
        mutants.append(Mutant(engine, _hash(name, site.operator)[:10], site, old, new, code))
        if len(mutants) == count:
            break
    return mutants


def _compiles(code: str) -> bool:
    try:
        return bool(compile(code, "mutant", "exec"))
    except SyntaxError:
        return False


def _places(file: Path) -> dict[str, list[Site]]:
    source = file.read_text()
    lines, nodes, types = source.split("\n"), list(ast_nodes(get_ast(source))), list(_annotations(source))
    found: dict[tuple[int, int], list[Site]] = {}
    for name in sorted(set(operator_names()).difference(_NEED_ARGUMENTS)):
        operator = get_operator(name)()
        starts = (start for node in nodes for start, _ in operator.mutation_positions(node))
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
