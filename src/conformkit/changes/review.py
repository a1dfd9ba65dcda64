"""Reading two revisions of a suite, and putting together all that differs."""

import dataclasses
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec import UNSET, Struct
from msgspec.structs import replace

from conformkit.changes import cases
from conformkit.changes.cases import CaseChange, Flip, Mention
from conformkit.changes.contents import CaseContent, Contents
from conformkit.changes.requirements import RequirementChange, changed_requirements
from conformkit.changes.revisions import Revision
from conformkit.changes.terms import TermChange, changed_terms
from conformkit.coverage.measuring import Checkout, Covered
from conformkit.coverage.prose import read_sections
from conformkit.runner.cases import LoadOptions
from conformkit.runner.collection import discover, open_suites, with_unique_ids
from conformkit.runner.driver import Driver
from conformkit.runner.playing import DEFAULT_TIMEOUT
from conformkit.runner.specs import Spec, Specs

FORMAT = 1


class Side(Struct, frozen=True):
    """One revision, by the name that it was given, and the versions that it was read as."""

    name: str
    versions: Sequence[str]


class Review(Struct, frozen=True, kw_only=True):
    """What `diff --json` stores.

    `errors` are cases that no longer load, and changes to a frozen release. `comments` are the names whose notes
    changed in a way that is no difference. `verdicts` is null unless a driver was given.
    """

    format: int = FORMAT
    old: Side
    new: Side
    notices: Sequence[str]
    errors: Sequence[Mention]
    cases: Sequence[CaseChange]
    directives: Sequence[TermChange]
    comments: Sequence[TermChange]
    lapsed_errata: Sequence[Mention]
    requirements: Sequence[RequirementChange]
    verdicts: Sequence[Flip] | None

    @property
    def differs(self) -> bool:
        return any((self.errors, self.cases, self.directives, self.lapsed_errata, self.requirements, self.verdicts))


class Snapshot:
    """One revision, read. Its files go by the names that the revision shows."""

    def __init__(self, revision: Revision, specs: Specs, options: LoadOptions) -> None:
        self._revision, self._options = revision, options
        files = discover([revision.path], specs)
        self.specs = [specs[name] for name in files]
        suites = open_suites(self.specs, options)
        parts = [suite.contents(files[name]) for name, suite in suites.items()]
        read_as = dict.fromkeys(
            (name, suite.version_of(file)) for name, suite in suites.items() for file in files[name]
        )
        self.side = Side(revision.name, list(dict.fromkeys(f"{name} {each.version}" for name, each in read_as)))
        self.notices = [f"{revision.name}: {each.notice}" for _, each in read_as if each.notice]
        self.cases = self._by_id([content for part in parts for content in part.cases])
        terms = [
            replace(term, definitions=tuple(replace(each, file=revision.shown(each.file)) for each in term.definitions))
            for part in parts
            for term in part.terms
        ]
        self.contents = Contents(list(self.cases.values()), terms, any(part.has_prose for part in parts))

    @property
    def documents(self) -> dict[tuple[Spec, str], Path]:
        return {(spec, name): file for spec in self.specs for name, file in spec.prose(self._revision.path).items()}

    def sentences(self) -> set[tuple[str, str]]:
        sections = ((name, section) for (_, name), file in self.documents.items() for section in read_sections(file))
        return {(name, must.text) for name, section in sections for must in section.requirements}

    def requirements(self) -> Iterator[Covered]:
        for spec in dict.fromkeys(spec for spec, _ in self.documents):
            for passage in Checkout(spec, self._revision.path, self._options).passages():
                yield from (replace(must, file=self._revision.shown(must.file)) for must in passage.requirements)

    def _by_id(self, contents: Sequence[CaseContent]) -> dict[str, CaseContent]:
        """An unreadable file may have its path for an id, which must be the same on both sides."""
        root, shown = f"{self._revision.path.as_posix()}/", self._revision.shown
        listed = with_unique_ids(
            [replace(each.case, id=each.case.id.removeprefix(root), file=shown(each.case.file)) for each in contents]
        )
        return {case.id: dataclasses.replace(each, case=case) for each, case in zip(contents, listed, strict=True)}


def review(old: Snapshot, new: Snapshot, driver: Driver | None = None, timeout: float = DEFAULT_TIMEOUT) -> Review:
    """With a driver, the cases whose verdict could have changed are played on both sides."""
    changes = list(cases.changed_cases(old.cases, new.cases))
    terms = list(changed_terms(old.contents, new.contents))
    broken = list(cases.newly_broken(old.cases, new.cases))
    return Review(
        old=old.side,
        new=new.side,
        notices=list(dict.fromkeys(_notices(old, new))),
        errors=[*cases.thawed(changes, old.cases, new.cases), *broken],
        cases=changes,
        directives=[each for each in terms if not each.is_only_of_comments],
        comments=[each for each in terms if each.is_only_of_comments],
        lapsed_errata=list(cases.lapsed_errata(old.cases, new.cases)),
        requirements=_requirements(old, new, changes, lost_cases=bool(broken or old.cases.keys() - new.cases.keys())),
        verdicts=list(cases.flips(changes, old.cases, new.cases, driver, timeout)) if driver else None,
    )


def _requirements(
    old: Snapshot, new: Snapshot, changes: Sequence[CaseChange], *, lost_cases: bool
) -> list[RequirementChange]:
    """Setting the prose against the ledger loads the built-in suite, so it waits until something may have changed."""
    if not (old.documents and new.documents) or (old.sentences() == new.sentences() and not lost_cases):
        return []
    edited = [new.cases[change.id] for change in changes if change.change != "removed"]
    return list(changed_requirements(old.requirements(), new.requirements(), edited))


def _notices(old: Snapshot, new: Snapshot) -> Iterator[str]:
    yield from (*old.notices, *new.notices)
    if bool(old.documents) != bool(new.documents):
        bare = new if old.documents else old
        yield f"{bare.side.name} has no prose, so requirements and the definitions in the prose are not compared."
    for name, content in new.cases.items():
        if content.written is UNSET and name in old.cases and old.cases[name].written is UNSET:
            yield f"{name} can be read on neither side, so it is not compared."
