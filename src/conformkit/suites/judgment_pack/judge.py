"""Expectations, and how an Observation is held to each."""

from collections.abc import Iterable, Iterator, Mapping
from operator import itemgetter
from typing import Any, get_args

import msgspec
from msgspec import UNSET, Struct

from conformkit.runner.driver import Json, Unsupported
from conformkit.runner.laws import Law
from conformkit.runner.results import Failure, Judgment, Unchecked
from conformkit.suites.judgment_pack.observation import (
    PROFILE_UNSUPPORTED,
    Advisory,
    Diagnostic,
    Evaluated,
    Layer,
    Refusal,
    Result,
    Validated,
    read,
)

LAYERS: tuple[Layer, ...] = get_args(Layer)
SETS = ("expectedDisposition.reasons", "expectedDisposition.handoff.triggeredBy")

SORTED_SETS = Law(
    "disposition-sets-are-sorted",
    "core §8.3",
    "`reasons` and `triggeredBy` are written in code point order, so that equal dispositions have equal bytes.",
)

_FREE_ADVICE = ("witnessFacts", "effect", "suggestedRewrite")
"""The members of an advisory that more than one answer is right for."""


class _Expectation(Struct, frozen=True, kw_only=True):
    """`lines` maps the dotted path of each member of the row to its line. The empty path is the row."""

    lines: Mapping[str, int]

    def _failure(self, path: str, expected: Any, observed: Any, message: str = "") -> Failure:
        return Failure(path, self._line(path), expected, observed, message)

    def _line(self, path: str) -> int:
        return self.lines[path] if path in self.lines else self._line(path.rpartition(".")[0])


class ExpectedDocument(_Expectation, frozen=True, kw_only=True):
    """The result and the layer decide. Diagnostic codes are not normative, so a difference there is a remark.

    A validator need not look for `advisories`, but one that reports them is held to these. A reader may also decline a
    document that `is_extended`, which then is not run (§4.1).
    """

    result: Result
    layer: Layer
    diagnostics: tuple[Diagnostic, ...] = ()
    advisories: tuple[Advisory, ...] | None = None
    is_extended: bool = False

    def judge(self, observation: Json) -> Judgment:
        observed = read(observation, Validated)
        codes = [each.code for each in observed.diagnostics]
        if self.is_extended and observed.result != "valid" and codes == [PROFILE_UNSUPPORTED]:
            raise Unsupported("the reader does not support the profile `extended`")
        if failures := tuple(self._failures(observed)):
            return Judgment(failures)
        advice = self._judge_advisories(observed.advisories)
        return Judgment(advice.failures, remarks=(*self._remarks(observed), *advice.remarks))

    def _failures(self, observed: Validated) -> Iterator[Failure]:
        # A document that reached a later layer is valid as far as this case goes.
        if self.result == "valid" and LAYERS.index(observed.layer) > LAYERS.index(self.layer):
            return
        if observed.result != self.result:
            said = observed.diagnostics[0].message if observed.diagnostics else ""
            yield self._failure("expectedResult", self.result, observed.result, said)
        elif observed.layer != self.layer:
            yield self._failure("layer", self.layer, observed.layer)

    def _remarks(self, observed: Validated) -> Iterator[str]:
        reported = [f'{each.code} at "{each.path}"' for each in observed.diagnostics]
        for wanted in (f'{each.code} at "{each.path}"' for each in self.diagnostics):
            if reported and wanted not in reported:
                yield f"the corpus records {wanted}; the driver reported {reported[0]}"

    def _judge_advisories(self, observed: tuple[Advisory, ...] | None) -> Judgment:
        if self.advisories is None:
            return Judgment()
        if observed is None:
            return Judgment(remarks=("the advisories were not compared: the driver does not make §3.3.1's check",))
        path, due, found = "expectedAdvisories", _by_rules(self.advisories), _by_rules(observed)
        if [name for name, _ in due] != [name for name, _ in found]:
            return Judgment((self._failure(path, [name for name, _ in due], [name for name, _ in found]),))
        failures, remarks = [], []
        for (name, wanted), (_, given) in zip(due, found, strict=True):
            for member in (each for each in wanted if each in given and _differ(wanted[each], given[each])):
                if member in _FREE_ADVICE:
                    remarks.append(f"the corpus records another `{member}` for {name}")
                else:
                    failures.append(self._failure(path, wanted[member], given[member], f"`{member}` of {name}"))
        return Judgment(tuple(failures), remarks=tuple(remarks))


def _by_rules(advisories: Iterable[Advisory]) -> list[tuple[str, dict[str, Json]]]:
    """Each advisory as plain data, under a name that tells it from the others. Their order means nothing."""
    named = []
    for each in advisories:
        rules = " and ".join(sorted(f"{rule.id} ({rule.outcome})" for rule in each.rules))
        members = {name: member for name, member in msgspec.to_builtins(each).items() if name != "rules"}
        if each.overlap and isinstance(shared := each.overlap.get("sharedValues"), list):
            members["overlap"] = each.overlap | {"sharedValues": sorted(shared, key=_canonical)}
        named.append((f"{each.code} of {rules}", members))
    return sorted(named, key=itemgetter(0))


def _differ(first: Json, second: Json) -> bool:
    return _canonical(first) != _canonical(second)


def _canonical(value: Json) -> bytes:
    """Unlike `==`, this keeps `true` apart from 1."""
    return msgspec.json.encode(value, order="sorted")


class ExpectedError(_Expectation, frozen=True, kw_only=True):
    error_class: str
    phase: str | None

    def judge(self, observation: Json) -> Judgment:
        observed = read(observation, Evaluated)
        if observed.disposition is not UNSET or observed.error is None:
            message = "a disposition was given where an error is due; §8.4 allows none, even beside the error"
            return Judgment((self._failure("expectedErrorClass", self.error_class, observed.disposition, message),))
        error = observed.error
        if error.error_class != self.error_class:
            return Judgment((self._failure("expectedErrorClass", self.error_class, error.error_class, error.message),))
        return self._judge_phase(error)

    def _judge_phase(self, error: Refusal) -> Judgment:
        path = "expectedErrorPhase"
        if self.phase in (None, error.phase):
            return Judgment()
        if error.phase is None:
            return Judgment(unchecked=(Unchecked(path, self._line(path), "the driver reported no phase"),))
        return Judgment((self._failure(path, self.phase, error.phase),))


class ExpectedDisposition(_Expectation, frozen=True, kw_only=True):
    """The match is exact: no member more, none fewer, and `null` is not absence (§8.3)."""

    disposition: dict[str, Any]

    def judge(self, observation: Json) -> Judgment:
        observed, path = read(observation, Evaluated), "expectedDisposition"
        if error := observed.error:
            message = f"an error was reported where a disposition is due. {error.message}".strip()
            return Judgment((self._failure(path, self.disposition, error.error_class, message),))
        if failures := tuple(self._differences(path, self.disposition, observed.disposition)):
            return Judgment(failures)
        return Judgment(breaches=tuple(self._unsorted(observed.disposition)))

    def _unsorted(self, disposition: Json) -> Iterator[Failure]:
        """For a disposition that matches the expected one."""
        law, handoff = SORTED_SETS, disposition.get("handoff")
        for owner, name in ((disposition, "reasons"), (handoff if isinstance(handoff, dict) else {}, "triggeredBy")):
            if isinstance(items := owner.get(name), list) and items != sorted(items, key=str):
                breach = f"`{name}` is in the order {', '.join(map(str, items))}"
                yield Failure(f"law:{law.name}", self._line(""), law.help, breach, f"see {law.section}")

    def _differences(self, path: str, expected: Any, observed: Any) -> Iterator[Failure]:
        if isinstance(expected, dict) and isinstance(observed, dict):
            for name, member in expected.items():
                yield from self._differences(f"{path}.{name}", member, observed.get(name, UNSET))
            if extra := sorted(observed.keys() - expected.keys()):
                message = f"a row gives the whole disposition, and this one does not expect {', '.join(extra)}"
                yield self._failure(path, expected, observed, message)
        elif comparable(path, expected) != comparable(path, observed):
            yield self._failure(path, expected, observed)


class ExpectedHandoff(ExpectedDisposition, frozen=True, kw_only=True):
    """A disposition, and the one `target` that gets its handoff, or None if nobody does.

    §8.3 keeps that out of the disposition, and has a consumer read it from the pack: that is the `configured` one.
    """

    target: dict[str, str] | None
    configured: dict[str, str] | None

    def judge(self, observation: Json) -> Judgment:
        judgment, path = super().judge(observation), "expectedHandoffTarget"
        if judgment.failures:
            return judgment
        handoff = self.disposition.get("handoff", {})
        if "routes" in handoff:
            message = "a pack with routes has no one target; assert them in the disposition alone"
            return Judgment((self._failure(path, self.target, handoff["routes"], message),))
        observed = self.configured if handoff.get("state") == "requested" else None
        return judgment if observed == self.target else Judgment((self._failure(path, self.target, observed),))


def comparable(path: str, value: Any) -> Any:
    """The order of a set is no difference (§8.3). A repeated item is one."""
    return sorted(value, key=repr) if path in SETS and isinstance(value, list) else value
