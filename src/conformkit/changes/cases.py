"""The cases that were added, removed or changed, and what that does to errata, releases and verdicts."""

from collections.abc import Iterator, Mapping
from typing import Any, Literal, TypeAlias

from msgspec import UNSET, Struct, UnsetType

from conformkit.changes.contents import CaseContent
from conformkit.changes.edits import Edit, Pointer, edits_between, fingerprint, value_at
from conformkit.runner.cases import BrokenCase
from conformkit.runner.driver import Driver
from conformkit.runner.playing import run_case
from conformkit.runner.results import Verdict

Change: TypeAlias = Literal["added", "removed", "changed"]
Cases: TypeAlias = Mapping[str, CaseContent]
"""The cases of one revision, by id."""


class Difference(Struct, frozen=True, kw_only=True):
    """One input or assertion that changed. One that was added has no `old`, and one that was removed no `new`.

    For a change of `order`, they list the keys of the mapping at `path`.
    """

    path: str
    kind: Literal["input", "assertion", "order"]
    old: Any | UnsetType = UNSET
    new: Any | UnsetType = UNSET
    weaker: bool = False


class CaseChange(Struct, frozen=True, kw_only=True):
    """A case that is `weaker` asserts less than it did. An added one may be the `same_as` a removed one.

    `remarks` are what the loader now says of it and did not before, such as that a directive's home is in doubt.
    """

    id: str
    change: Change
    weaker: bool = False
    file: str
    line: int
    differences: tuple[Difference, ...] = ()
    same_as: str | None = None
    remarks: tuple[str, ...] = ()


class Mention(Struct, frozen=True):
    """Something to say of one case."""

    id: str
    message: str


class Flip(Struct, frozen=True):
    """A case's verdict on each side. An added case has no `old` one."""

    id: str
    old: Verdict | None
    new: Verdict


def changed_cases(old: Cases, new: Cases) -> Iterator[CaseChange]:
    removed = {name: each for name, each in old.items() if name not in new}
    former_names = {fingerprint(each.written): name for name, each in removed.items() if each.written is not UNSET}
    for name, content in new.items():
        if name not in old:
            former = former_names.get(fingerprint(content.written))
            yield _change("added", content, same_as=former, remarks=content.case.remarks)
        elif (old[name].written is UNSET) != (content.written is UNSET):
            yield _change("changed", content, weaker=content.written is UNSET)
        elif differences := tuple(_differences(old[name], content)):
            weaker, remarks = any(each.weaker for each in differences), _new_remarks(old[name], content)
            yield _change("changed", content, weaker=weaker, differences=differences, remarks=remarks)
    yield from (_change("removed", content) for content in removed.values())


def lapsed_errata(old: Cases, new: Cases) -> Iterator[Mention]:
    """The corrections that a case had, and no longer has. Each message is the erratum's reason."""
    for name in (name for name in new if name in old):
        if not isinstance(new[name].case, BrokenCase):
            yield from (Mention(name, each) for each in old[name].case.errata if each not in new[name].case.errata)


def newly_broken(old: Cases, new: Cases) -> Iterator[Mention]:
    """The cases that cannot be loaded, unless they were there before and could not be loaded then."""
    for name, content in new.items():
        case, was_broken = content.case, name in old and isinstance(old[name].case, BrokenCase)
        if isinstance(case, BrokenCase) and not case.is_unsupported and not was_broken:
            yield Mention(name, f"It cannot be loaded: {case.error.category}: {case.error.message}")


def thawed(changes: list[CaseChange], old: Cases, new: Cases) -> Iterator[Mention]:
    """The changes to a release that is frozen. A suite that has moved on to another version is free of it."""
    still_there = {each.release for each in old.values()} & {each.case.spec_version for each in new.values()} - {""}
    for change in changes:
        content = new[change.id] if change.change == "added" else old[change.id]
        if content.release in still_there and (
            change.change != "changed" or new[change.id].case.spec_version == content.release
        ):
            yield Mention(change.id, f"It was {change.change}, but release {content.release} is frozen.")


def flips(changes: list[CaseChange], old: Cases, new: Cases, driver: Driver, timeout: float) -> Iterator[Flip]:
    """The verdicts that differ, and those of the added cases. A case that is read just as it was is not played."""
    edited = {change.id for change in changes}
    for name, content in new.items():
        if name not in old:
            yield Flip(name, None, run_case(content.case, driver, timeout).verdict)
        elif name in edited or _reading(old[name]) != _reading(content):
            before, after = (run_case(each.case, driver, timeout).verdict for each in (old[name], content))
            yield from [Flip(name, before, after)] if before is not after else []


def _change(change: Change, content: CaseContent, **details: Any) -> CaseChange:
    return CaseChange(id=content.case.id, change=change, file=content.case.file, line=content.case.line, **details)


def _new_remarks(old: CaseContent, new: CaseContent) -> tuple[str, ...]:
    """Those on an erratum that lapsed are left to the list of such errata."""
    said = (*old.case.remarks, *old.case.errata)
    return tuple(remark for remark in new.case.remarks if not any(each in remark for each in said))


def _reading(content: CaseContent) -> object:
    """What else a verdict depends on, beside what is written."""
    case = content.case
    return case.spec_version, case.errata, isinstance(case, BrokenCase) or case.gate


def _differences(old: CaseContent, new: CaseContent) -> Iterator[Difference]:
    for whole in edits_between(old.written, new.written, old.ordered):
        for edit in _by_assertion(whole, old, new):
            path = edit.old_path if edit.new is UNSET else edit.new_path
            asserts = (old if edit.new is UNSET else new).asserts_at(path)
            yield Difference(
                path="".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in path).removeprefix("."),
                kind="order" if edit.reorders else "assertion" if asserts else "input",
                old=edit.old,
                new=edit.new,
                weaker=old.is_weakened_by(edit, new),
            )


def _by_assertion(edit: Edit, old: CaseContent, new: CaseContent) -> Iterator[Edit]:
    """An edit around assertions, such as the removal of a step, is followed by one for each of them."""
    gone, came = _assertions_under(edit.old_path, old), _assertions_under(edit.new_path, new)
    if edit.reorders or (edit.old is UNSET and not came) or (edit.new is UNSET and not gone):
        yield edit
        return
    sides = ((edit.old, gone), (edit.new, came))
    if any(value is not UNSET and not _is_made_of(value, inside) for value, inside in sides):
        yield edit
    for inside in () if edit.old is UNSET else gone:
        yield Edit((*edit.old_path, *inside), (*edit.new_path, *inside), old=value_at(edit.old, inside))
    for inside in () if edit.new is UNSET else came:
        yield Edit((*edit.old_path, *inside), (*edit.new_path, *inside), new=value_at(edit.new, inside))


def _assertions_under(path: Pointer, content: CaseContent) -> list[Pointer]:
    return [root[len(path) :] for root in content.assertions if root[: len(path)] == path and root != path]


def _is_made_of(value: object, assertions: list[Pointer]) -> bool:
    """Whether the value is a block that holds assertions and nothing else."""
    return isinstance(value, dict) and bool(value) and all((key,) in assertions for key in value)
