"""What the kit needs of a spec. A new spec is one `Spec`, and one row in the table of `conformkit.suites`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol, TypeAlias

from conformkit.runner.cases import BrokenCase, Case, LoadOptions
from conformkit.runner.driver import Driver, Json
from conformkit.runner.findings import Finding, Rule
from conformkit.runner.laws import Law
from conformkit.runner.planner import Planner
from conformkit.runner.runs import Coverage
from conformkit.runner.topics import Glossary
from conformkit.runner.versions import SuiteVersion

if TYPE_CHECKING:
    from conformkit.audit.entry_points import EntryPoints
    from conformkit.audit.examiner import Examiner
    from conformkit.audit.faults import Fault
    from conformkit.changes.contents import Contents
    from conformkit.compare import Comparer


class Suite(Protocol):
    """A spec's files, read under one set of options."""

    def version_of(self, file: Path) -> SuiteVersion:
        """The version that the options name, or else that the file's suite tells."""

    def load(self, file: Path) -> Sequence[Case | BrokenCase]:
        """The cases of a file. It never raises for bad input, and leaves out only built-in cases of other versions."""

    def lint(self, files: Sequence[Path]) -> Iterable[Finding]:
        """What is wrong with the files, without running them."""

    def contents(self, files: Sequence[Path]) -> "Contents":
        """What the files say, as `diff` compares it."""

    def glossary(self, files: Sequence[Path]) -> Glossary:
        """What `explain` can say of the spec's names, with examples from the files."""


class Engine(NamedTuple):
    """A spec's built-in implementation, as the reference driver plays it."""

    capabilities: frozenset[str]
    play: Callable[[Json], Json]
    play_plan: Callable[[Json], Json] | None = None


class Spec(ABC):
    """One spec. Every command pays for its module, so each method imports what it needs when it is called.

    `versions` are those with an Edition of their own, the oldest first. `drivers` has the further ways to write
    `--driver`, such as `jpack:PATH`, each with a function from what follows the colon to the driver. `gates` are the
    capabilities that a driver may declare only to choose between gated cases.
    """

    name: str
    versions: tuple[str, ...]
    drivers: Mapping[str, Callable[[str], Driver]] = {}
    gates: Collection[str] = ()
    ledger: Path | None = None
    """The folder that says what pins each MUST of the prose."""

    def __eq__(self, other: object) -> bool:
        """A spec has no state, so the copy that another process is sent is the same spec."""
        return type(other) is type(self)

    def __hash__(self) -> int:
        return hash(type(self))

    def reads(self, version: str) -> bool:
        """Whether `--spec-version` may name this version."""
        return version in self.versions

    @abstractmethod
    def discover(self, path: Path) -> Sequence[Path]:
        """The files of this spec at or under `path`, in running order."""

    def is_input(self, file: Path) -> bool:
        """Whether a file is part of some suite, so that no report may take its place."""
        return bool(self.discover(file))

    @abstractmethod
    def suite(self, options: LoadOptions) -> Suite:
        """The loader and linter."""

    def coverage(self, file: Path, options: LoadOptions) -> Iterable[Coverage]:
        """What a file's cases leave unreached, if they test something of their author's own."""
        return ()

    @abstractmethod
    def rules(self) -> Sequence[Rule]:
        """The rules that its linter applies."""

    @abstractmethod
    def engine(self) -> Engine:
        """The implementation behind `--driver reference`."""

    @abstractmethod
    def examiner(self) -> "Examiner":
        """What proves, in an audit, that each check of a case can fail."""

    @abstractmethod
    def faults(self) -> Sequence["Fault"]:
        """The wrong implementations that an audit plants in the engine."""

    def entry_points(self) -> "EntryPoints | None":
        """The engine's public functions and methods, each of which an audit makes raise in turn."""
        return None

    @abstractmethod
    def comparer(self, version: str) -> "Comparer":
        """What `compare` needs, for one version."""

    def planner(self) -> Planner | None:
        """What turns its Scenarios into Plans for protocol 2. Without one, they are sent as they are."""
        return None

    def prose(self, path: Path) -> Mapping[str, Path]:
        """The normative documents of a checkout, each under the name of its file in the ledger."""
        return {}

    def laws(self) -> Sequence[Law]:
        """What its judge holds every Observation to."""
        return ()

    def schema(self, name: str, version: str) -> dict[str, Json] | Sequence[object]:
        """The spec's share of `conformkit schema NAME`: a whole schema, or the types that such a message may have."""
        return ()


Specs: TypeAlias = Mapping[str, Spec]
"""The specs that a command knows, by name."""
