"""Setting a checkout's prose against the ledger, and against the cases that the checkout really has."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from conformkit.builtin import BUILTIN
from conformkit.coverage.ledger import Entry, Status, read_ledger
from conformkit.coverage.prose import Requirement, Section, read_sections
from conformkit.runner.cases import AnyCase, Case, LoadOptions
from conformkit.runner.collection import load_file, open_suites
from conformkit.runner.specs import Spec

FORMAT = 1


class Covered(Struct, frozen=True, kw_only=True):
    """One MUST of the prose, and what pins it. `built_in` are those of its `cases` that are the kit's own.

    One that is new or reworded is not `classified`, and so is open.
    """

    spec: str
    document: str
    file: str
    line: int
    section: str
    digest: str
    text: str
    status: Status = Status.OPEN
    classified: bool = False
    about: str = ""
    reason: str = "The ledger does not have this wording."
    cases: tuple[str, ...] = ()
    built_in: tuple[str, ...] = ()
    laws: tuple[str, ...] = ()

    @property
    def is_pinned_publicly(self) -> bool:
        """Whether the suite would notice without the kit's cases and laws."""
        return len(self.cases) > len(self.built_in)


class Count(Struct, frozen=True):
    """How many requirements have each status, and how many of the pinned ones the suite's own cases pin."""

    pinned: int
    open: int
    adapter: int
    unobservable: int
    pinned_publicly: int

    @classmethod
    def of(cls, requirements: Sequence[Covered]) -> "Count":
        counts = Counter(each.status for each in requirements)
        publicly = sum(each.is_pinned_publicly for each in requirements)
        return cls(**{status.value: counts[status] for status in Status}, pinned_publicly=publicly)

    @property
    def observable(self) -> int:
        """Those that bind an implementation, and that a run could show."""
        return self.pinned + self.open


class Coverage(Struct, frozen=True, kw_only=True):
    """What `coverage --json` stores."""

    format: int = FORMAT
    versions: Sequence[str]
    notices: Sequence[str]
    summary: Count
    requirements: Sequence[Covered]


class Passage(Struct, frozen=True):
    """One section of a document, with its requirements in the order of their MUSTs."""

    document: str
    section: Section
    requirements: Sequence[Covered]


class Checkout:
    """One spec's prose under a path, with the cases there and the built-in ones for that version."""

    def __init__(self, spec: Spec, path: Path, options: LoadOptions) -> None:
        self.spec = spec
        self.documents = spec.prose(path)
        suite = open_suites([spec], options)[spec.name]
        files = spec.discover(path)
        self.version = suite.version_of(next(iter([*files, *self.documents.values()])))
        fitted = spec.suite(replace(options, spec_version=None, targets=((spec.name, self.version.version),)))
        self._own = _by_name(case for file in files for case in load_file(spec.name, suite, file))
        self._built_in = _by_name(
            case for file in spec.discover(BUILTIN) for case in load_file(spec.name, fitted, file)
        )
        self._laws = {law.name for law in spec.laws() if law.stands_in(self.version.version)}

    def passages(self) -> Iterator[Passage]:
        ledger = read_ledger(self.spec.ledger) if self.spec.ledger else {}
        for document, file in self.documents.items():
            entries = {(entry.section, entry.digest): entry for entry in ledger.get(document, ())}
            for section in read_sections(file):
                bare = (self._unclassified(document, section, each) for each in section.requirements)
                covered = [self._classified(each, entries.get((each.section, each.digest))) for each in bare]
                yield Passage(document, section, covered)

    def _unclassified(self, document: str, section: Section, must: Requirement) -> Covered:
        return Covered(
            spec=self.spec.name,
            document=document,
            file=str(self.documents[document]),
            line=must.line,
            section=section.number,
            digest=must.digest,
            text=must.text,
        )

    def _classified(self, must: Covered, entry: Entry | None) -> Covered:
        if entry is None:
            return must
        must = replace(must, classified=True, about=entry.about, status=entry.status, reason=entry.reason)
        own, built_in = (
            [case for name in entry.cases for case in known.get(name, ())] for known in (self._own, self._built_in)
        )
        laws = tuple(law for law in entry.laws if law in self._laws)
        if entry.status is Status.PINNED and not (own or built_in or laws):
            return replace(must, status=Status.OPEN, reason="The cases that pinned it are gone, or no longer load.")
        return replace(must, cases=(*own, *built_in), built_in=tuple(built_in), laws=laws)


def coverage_of(checkouts: Sequence[Checkout], passages: Sequence[Passage]) -> Coverage:
    requirements = [each for passage in passages for each in passage.requirements]
    return Coverage(
        versions=[f"{each.spec.name} {each.version.version}" for each in checkouts],
        notices=[each.version.notice for each in checkouts if each.version.notice],
        summary=Count.of(requirements),
        requirements=requirements,
    )


def _by_name(cases: Iterable[AnyCase]) -> dict[str, list[str]]:
    """The ids of the cases that load, under each name that the ledger may give them."""
    named: dict[str, list[str]] = {}
    for case in (case for case in cases if isinstance(case, Case)):
        for name in dict.fromkeys((case.id, case.id.partition("::")[0])):
            named.setdefault(name, []).append(case.id)
    return named
