"""Splitting a written case into its Scenario and its Expectation. The registry decides which key goes where."""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from conformkit.runner.driver import Json
from conformkit.runner.results import Category
from conformkit.suites.openarmature.directives import Block, Entry, Input, Steps
from conformkit.suites.openarmature.forms import WrittenCase, problem_at
from conformkit.suites.openarmature.judge.assertion import LABEL, Assertion
from conformkit.suites.openarmature.judge.claims import CLAIMS
from conformkit.suites.openarmature.judge.expectation import Asserted, Expectation, descend
from conformkit.suites.openarmature.problems import KeyPath, Problem, UnknownDirective, did_you_mean
from conformkit.suites.openarmature.scenario import (
    CASE,
    EXPECTED,
    INVOCATION,
    NODE,
    OUTCOMES,
    RESUME,
    Scenario,
    Step,
    step_reference,
)
from conformkit.suites.openarmature.vocabulary import Vocabulary


class Use(Struct, frozen=True):
    """One key at a position. It has no entry when the registry lacks it."""

    position: str
    name: str
    path: KeyPath
    entry: Entry | None
    value: Json


class Split(Struct, frozen=True):
    """The Expectation, which holds the Scenario, can be used only when there are no problems."""

    expectation: Expectation
    uses: list[Use]
    problems: list[Problem]
    claims: list[KeyPath]


def split(case: WrittenCase, capability: str, vocabulary: Vocabulary) -> Split:
    return _Splitter(case, capability, vocabulary).split()


class _Splitter:
    def __init__(self, case: WrittenCase, capability: str, vocabulary: Vocabulary) -> None:
        self._case = case
        self._capability = capability
        self._vocabulary = vocabulary
        self._problems: list[Problem] = []
        self._uses: list[Use] = []
        self._claims: list[KeyPath] = []
        self._asserted: list[Asserted] = []
        self._steps: list[Step] = []
        self._names: dict[int, str] = {}
        self._references: dict[str, str] = {}
        self._scope: int | None = None
        self._labels: set[str] | None = None

    def split(self) -> Split:
        case = self._case
        if self._implies_invocation(case.shared | case.own):
            self._steps.append(Step(INVOCATION))
        setup = self._setup()
        self._require_graph(setup)
        scenario = Scenario(self._capability, setup, tuple(self._steps))
        names = [self._names.get(index) for index in range(len(self._steps))]
        added = self._vocabulary.claims.get(self._capability, {})
        asserted = tuple(replace(each, step_names=names, added_claims=added) for each in self._scoped())
        expectation = Expectation(scenario, asserted, case.document, case.root)
        return Split(expectation, self._uses, self._problems, self._claims)

    def invalid(self, path: KeyPath, message: str) -> None:
        self._report(path, Category.SCHEMA_INVALID, message)

    def unknown(self, path: KeyPath, message: str) -> None:
        self._report(path, Category.DIRECTIVE_UNKNOWN, message)

    def missing_primitive(self, path: KeyPath, message: str) -> None:
        self._report(path, Category.PRIMITIVE_MISSING, message)

    def claim(self, path: KeyPath) -> None:
        self._claims.append(path)

    def position(self, name: str, value: dict[str, Json], path: KeyPath) -> Json:
        """The inputs among these directives. Steps and assertions are collected on the way."""
        inputs = dict(self._inputs(name, {(*path, key): item for key, item in value.items()}))
        return [{"name": key, "value": item} for key, item in inputs.items()] if name == NODE else inputs

    def _setup(self) -> dict[str, Json]:
        """A case's inputs and steps replace those beside `cases:`. Its subgraphs and assertions add to them."""
        case = self._case
        replaced = {name for name in case.own if case.shared and isinstance(self._find(CASE, name), Steps)}
        written: dict[KeyPath, Json] = {(name,): value for name, value in case.shared.items() if name not in replaced}
        written |= {(*case.root, name): value for name, value in case.own.items()}
        setup: dict[str, Json] = {}
        for name, value in self._inputs(CASE, written):
            adds = name == "subgraphs" and isinstance(setup.get(name), dict) and isinstance(value, dict)
            setup[name] = setup[name] | value if adds else value
        return setup

    def _scoped(self) -> Iterator[Asserted]:
        """Where a `resume` has assertions of its own, the case's `expected` is on the run before it (§5.6)."""
        resumed = [step.kind for step in self._steps] == [INVOCATION, RESUME]
        apart = resumed and any(each.scope == 1 for each in self._asserted)
        for each in self._asserted:
            on_one_run = EXPECTED in each.assertion.positions and each.assertion.matcher is not CLAIMS
            yield replace(each, scope=0) if apart and on_one_run and each.scope is None else each

    def _inputs(self, position: str, directives: dict[KeyPath, Json]) -> Iterator[tuple[str, Json]]:
        found = [(path, value, self._find(position, str(path[-1]))) for path, value in directives.items()]
        for path, value, entry in sorted(found, key=lambda each: each[2].rank if isinstance(each[2], Steps) else 0):
            name = str(path[-1])
            self._uses.append(Use(position, name, path, entry, value))
            match entry:
                case None:
                    self._problems.append(self._unknown_directive(position, name, path))
                case Input():
                    yield name, self._input(entry, value, path)
                case Assertion():
                    entry.shape.read(value, path, self)
                    scope = entry.step if self._scope is None else self._scope
                    self._asserted.append(Asserted(entry, path, self._anonymous(value), scope))
                case Steps():
                    self._add_steps(entry, value, path)
                case Block():
                    yield from self._block(entry, value, path)
                case _:
                    entry.shape.read(value, path, self)

    def _find(self, position: str, name: str) -> Entry | None:
        for_labels = self._vocabulary.find(position, LABEL, self._capability)
        if (
            for_labels
            and self._vocabulary.capability_of(for_labels) == self._capability
            and name in self._bound_labels()
        ):
            return for_labels
        return None if name == LABEL else self._vocabulary.find(position, name, self._capability)

    def _bound_labels(self) -> set[str]:
        if self._labels is None:
            binders = {entry.name for entry in self._vocabulary if isinstance(entry, Input) and entry.binds_label}
            values = descend(self._case.shared | self._case.own, ())
            self._labels = {value for path, value in values if path and path[-1] in binders and isinstance(value, str)}
        return self._labels

    def _unknown_directive(self, position: str, name: str, path: KeyPath) -> UnknownDirective:
        hint = did_you_mean(name, self._vocabulary.names(position, self._capability))
        if elsewhere := self._vocabulary.positions_of(name, self._capability):
            hint = f" It belongs at the {' or '.join(elsewhere)} position.{hint}"
        message = f"`{name}` is not {'an' if position[0] in 'aeiou' else 'a'} {position} directive.{hint}"
        mark = self._case.document.locate(path)
        category = Category.DIRECTIVE_UNKNOWN
        return UnknownDirective(category, message, mark.line, mark.column, name=name, misplaced=bool(elsewhere))

    def _input(self, entry: Input, value: Json, path: KeyPath) -> Json:
        before = len(self._problems)
        carried = entry.shape.read(value, path, self)
        if entry.rule and len(self._problems) == before:
            for fault in entry.rule(value):
                inside, message = ((), fault) if isinstance(fault, str) else fault
                self.invalid((*path, *inside), message)
        return self._anonymous(carried)

    def _block(self, entry: Block, value: Json, path: KeyPath) -> Iterator[tuple[str, Json]]:
        outer = self._scope
        self._scope = entry.step if outer is None else outer
        inputs = entry.shape.read(value, path, self)
        self._scope = outer
        if isinstance(inputs, dict):
            yield from inputs.items()

    def _add_steps(self, entry: Steps, value: Json, path: KeyPath) -> None:
        if not entry.shape.fits(value):
            entry.shape.read(value, path, self)
        elif isinstance(value, int):
            self._steps += [Step(entry.kind, {}, entry.name, self._scope)] * value
        elif isinstance(value, dict):
            self._add_step(entry, value, path)
        else:
            for index, item in enumerate(value):
                self._add_step(entry, item, (*path, index))

    def _add_step(self, entry: Steps, written: Json, path: KeyPath) -> None:
        if not isinstance(written, dict):
            self.invalid(path, f"Each item of `{entry.name}` must be a mapping.")
            return
        outer, index = self._scope, len(self._steps)
        self._steps.append(Step(entry.kind))  # Keeps its place before any steps that it holds.
        self._scope = index
        self._steps[index] = Step(entry.kind, self.position(entry.kind, written, path), entry.name, outer)
        self._scope = outer
        if isinstance(name := written.get("name"), str):
            self._names[index] = name
            self._references |= {f"<from {name} {each} outcome>": step_reference(index, each) for each in OUTCOMES}

    def _anonymous(self, value: Json) -> Json:
        """The value, with each reference to a step's name turned into one to its index."""
        if not self._references:
            return value
        if isinstance(value, dict):
            return {key: self._anonymous(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self._anonymous(item) for item in value]
        return self._references.get(value, value) if isinstance(value, str) else value

    def _implies_invocation(self, directives: dict[str, Json]) -> bool:
        """§4.1. A graph under `graph:` is only compiled, unless the case gives it a state to start from."""
        entries = (self._vocabulary.find(CASE, name, self._capability) for name in directives)
        if any(isinstance(entry, Input | Steps) and entry.instead_of_invocation for entry in entries):
            return False
        return "nodes" in directives or {"graph", "initial_state"} <= directives.keys()

    def _require_graph(self, setup: dict[str, Json]) -> None:
        if self._problems or "graph" in setup:
            return
        if not self._steps:
            self.invalid(self._case.root, "The case does nothing: it needs `nodes`, `graph` or steps such as `calls`.")
        elif any(step.kind == INVOCATION for step in self._steps):
            for name in (name for name in ("state", "nodes") if name not in setup):
                self.invalid(self._case.root, f"A case that invokes a graph needs `{name}`.")

    def _report(self, path: KeyPath, category: Category, message: str) -> None:
        self._problems.append(problem_at(self._case.document, path, category, message))
