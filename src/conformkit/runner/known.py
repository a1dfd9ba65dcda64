"""Known failures: a list that excuses a case only while it fails in exactly the way that is written down."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from conformkit.runner import tomltext
from conformkit.runner.errors import CannotRun
from conformkit.runner.results import Category, Result, Symptom, Verdict
from conformkit.runner.runs import Run, StaleEntry
from conformkit.runner.storage import require_format, write_file

FORMAT = 1


class KnownFailure(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """`assertions` are the paths of those that fail or go unchecked. `category` is that of an `error`.

    For the verdict `unsupported`, `case` may be a pattern, in which `*` stands for any text.
    """

    case: str
    verdict: Verdict = Verdict.FAILED
    category: Category | None = None
    assertions: tuple[str, ...] = ()
    reason: str

    @property
    def is_pattern(self) -> bool:
        return self.verdict is Verdict.UNSUPPORTED and "*" in self.case

    def covers(self, case: str) -> bool:
        return fnmatchcase(case, re.sub(r"[?[]", r"[\g<0>]", self.case)) if self.is_pattern else case == self.case

    @property
    def symptom(self) -> Symptom:
        return Symptom(self.verdict, self.category, frozenset(self.assertions))


class _Document(Struct, frozen=True, forbid_unknown_fields=True):
    format: int
    suite: tuple[str, ...] = ()
    failure: tuple[KnownFailure, ...] = ()


class KnownFailures(Struct, frozen=True):
    """`suite` holds the paths that the list was written for, if it says."""

    entries: dict[str, KnownFailure] = msgspec.field(default_factory=dict)
    suite: tuple[Path, ...] = ()

    def applied_to(self, run: Run, loaded: Collection[str], paths: Sequence[Path]) -> Run:
        """`loaded` are the ids of all the cases under `paths`, whether or not the run selected them."""
        checks = [(result, self.check(result)) for result in run.cases]
        cases = tuple(checked if isinstance(checked, Result) else result for result, checked in checks)
        stale = (checked for _, checked in checks if isinstance(checked, StaleEntry))
        return replace(run, cases=cases, stale=(*stale, *self.missing(loaded, paths), *self._idle(run.cases, loaded)))

    def check(self, result: Result) -> Result | StaleEntry:
        """The result, excused if it is listed as it is. If it is listed otherwise, what is wrong with the entry."""
        if result.id not in self.entries and (pattern := self._pattern_for(result)):
            return replace(result, known=pattern.reason)
        if (entry := self.entries.get(result.id)) is None or result.was_interrupted:
            return result
        if result.verdict is Verdict.PASSED:
            return StaleEntry(result.id, "it passes now; remove its entry")
        if result.verdict is Verdict.INAPPLICABLE:
            return StaleEntry(result.id, "it does not apply to this driver; remove its entry")
        if result.symptom != entry.symptom:
            return StaleEntry(result.id, f"it fails differently: listed as {entry.symptom}, but is {result.symptom}")
        return replace(result, known=entry.reason)

    def missing(self, loaded: Collection[str], paths: Sequence[Path]) -> list[StaleEntry]:
        """The entries whose case is gone. A run of only a part of the suite cannot tell, and finds none."""
        if self._is_part(paths):
            return []
        gone = (
            case
            for case, entry in self.entries.items()
            if not (any(map(entry.covers, loaded)) if entry.is_pattern else case in loaded)
        )
        return [StaleEntry(case, "no such case exists; remove its entry") for case in gone]

    def updated(
        self, results: Sequence[Result], loaded: Collection[str], paths: Sequence[Path], why: Callable[[Result], str]
    ) -> "KnownFailures":
        """The list after a run. A case that still fails alike keeps its reason, and one that did not run its entry."""
        gone = {stale.id for stale in (*self.missing(loaded, paths), *self._idle(results, loaded))}
        entries = {case: entry for case, entry in self.entries.items() if case not in gone}
        patterns = _whole_folders(results, loaded, why) | {
            case: each for case, each in entries.items() if each.is_pattern
        }
        covering = KnownFailures(patterns)
        for result in results:
            kept = entries.get(result.id)
            if pattern := covering._pattern_for(result):
                entries[pattern.case] = pattern
            # A reason that somebody wrote for one case is not lost to a pattern.
            is_covered = pattern and (kept is None or kept.reason == why(result) or kept.symptom != result.symptom)
            if is_covered or not result.verdict.is_against:
                entries.pop(result.id, None)
            elif kept is None or isinstance(self.check(result), StaleEntry):
                entries[result.id] = _entry_for(result, why(result))
        return KnownFailures(entries, self.suite if self._is_part(paths) else tuple(path.resolve() for path in paths))

    def _pattern_for(self, result: Result) -> KnownFailure | None:
        if result.verdict is not Verdict.UNSUPPORTED:
            return None
        return next((each for each in self.entries.values() if each.is_pattern and each.covers(result.id)), None)

    def _idle(self, results: Sequence[Result], loaded: Collection[str]) -> Iterator[StaleEntry]:
        """The patterns all of whose cases ran, and that excused none."""
        verdicts = {result.id: result.verdict for result in results if not result.was_interrupted}
        for pattern in (each for each in self.entries.values() if each.is_pattern):
            own = {verdicts.get(case) for case in loaded if pattern.covers(case)}
            if own and not own & {None, Verdict.UNSUPPORTED}:
                yield StaleEntry(pattern.case, "none of its cases is unsupported now; remove its entry")

    def _is_part(self, paths: Sequence[Path]) -> bool:
        given = {path.resolve() for path in paths}
        is_within = all(any(path.is_relative_to(root) for root in self.suite) for path in given)
        return bool(given) and is_within and not given.issuperset(self.suite)


def read_known_failures(path: Path) -> KnownFailures:
    data = tomltext.read(path)
    require_format(path, data, FORMAT, "known-failures file")
    try:
        document = msgspec.convert(data, _Document)
        suite = tuple((path.parent / root).resolve() for root in document.suite)
    except ValueError as error:
        raise CannotRun(f"{path}: {error}") from None
    entries: dict[str, KnownFailure] = {}
    for entry in document.failure:
        if fault := _fault(entry, entries):
            raise CannotRun(f"{path}: the entry for {entry.case} {fault}")
        entries[entry.case] = entry
    return KnownFailures(entries, suite)


def write_known_failures(path: Path, known: KnownFailures) -> None:
    suite = [Path(os.path.relpath(root, path.parent.resolve())).as_posix() for root in known.suite]
    tables = [tomltext.pairs({"format": FORMAT, "suite": suite})]
    for _, entry in sorted(known.entries.items()):
        tables.append("[[failure]]\n" + tomltext.pairs(msgspec.to_builtins(entry)))
    write_file(path, "\n".join(tables).encode(errors="replace"))


def _whole_folders(
    results: Sequence[Result], loaded: Collection[str], why: Callable[[Result], str]
) -> dict[str, KnownFailure]:
    """A pattern for each folder of several cases, such as a capability's, that are all unsupported for one reason."""
    by_id = {result.id: result for result in results}
    folders: dict[str, list[Result | None]] = defaultdict(list)
    for case in (case for case in loaded if "/" in case):
        folders[f"{case.partition('/')[0]}/*"].append(by_id.get(case))
    patterns = {}
    for name, own in folders.items():
        reasons = {why(each) if each and each.verdict is Verdict.UNSUPPORTED else None for each in own}
        if len(own) > 1 and len(reasons) == 1 and (reason := reasons.pop()):
            patterns[name] = KnownFailure(case=name, verdict=Verdict.UNSUPPORTED, reason=reason)
    return patterns


def _entry_for(result: Result, reason: str) -> KnownFailure:
    verdict, category, paths = msgspec.structs.astuple(result.symptom)
    return KnownFailure(case=result.id, verdict=verdict, category=category, assertions=(*sorted(paths),), reason=reason)


def _fault(entry: KnownFailure, earlier: Collection[str]) -> str | None:
    faults = {
        "is there twice": entry.case in earlier,
        "gives no `reason`": not entry.reason.strip(),
        f"has the verdict `{entry.verdict}`": not entry.verdict.is_against,
        "is a pattern, which only the verdict `unsupported` may have": entry.case.endswith("/*")
        and not entry.is_pattern,
        "names no `assertions`": entry.verdict is Verdict.FAILED and not entry.assertions,
        "names no `category`": entry.verdict is Verdict.ERROR and not entry.category,
    }
    return next((fault for fault, applies in faults.items() if applies), None)
