"""An import-linter contract on single files. Its own contracts work on whole packages."""

from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter

from grimp import ImportGraph
from importlinter import Contract, ContractCheck, output

_ENGINES = ("conformkit.armature", "conformkit.jps")


class OrderlyFiles(Contract):
    """No circle of imports, and no import of an engine's `_private` module from outside it.

    Planted faults are exempt from the second rule: they patch an engine from the inside.
    """

    def check(self, graph: ImportGraph, verbose: bool) -> ContractCheck:
        imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
        breaches = [*_circle(imports), *_intrusions(imports)]
        return ContractCheck(kept=not breaches, metadata={"breaches": breaches})

    def render_broken_contract(self, check: ContractCheck) -> None:
        for breach in check.metadata["breaches"]:
            output.print_error(breach)


def _circle(imports: dict[str, set[str]]) -> Iterator[str]:
    try:
        TopologicalSorter(imports).prepare()
    except CycleError as circle:
        yield " -> ".join(reversed(circle.args[1]))


def _intrusions(imports: dict[str, set[str]]) -> Iterator[str]:
    for importer, imported in imports.items():
        for module in imported:
            is_private = "._" in module and module.startswith(_ENGINES)
            if is_private and not importer.startswith(_ENGINES) and "faults" not in importer.split("."):
                yield f"{importer} -> {module}"
