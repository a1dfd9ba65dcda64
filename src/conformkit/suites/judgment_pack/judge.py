"""Expectations, and how an Observation is held to each."""

from collections.abc import Iterator, Mapping
from typing import Any, get_args

from msgspec import UNSET, Struct

from conformkit.runner.driver import Json
from conformkit.runner.results import Failure, Judgment, Unchecked
from conformkit.suites.judgment_pack.observation import Diagnostic, Evaluated, Layer, Refusal, Result, Validated, read

LAYERS: tuple[Layer, ...] = get_args(Layer)
SETS = ("expectedDisposition.reasons", "expectedDisposition.handoff.triggeredBy")


class _Expectation(Struct, frozen=True, kw_only=True):
    """`lines` maps the dotted path of each member of the row to its line. The empty path is the row."""

    lines: Mapping[str, int]

    def _failure(self, path: str, expected: Any, observed: Any, message: str = "") -> Failure:
        return Failure(path, self._line(path), expected, observed, message)

    def _line(self, path: str) -> int:
        return self.lines[path] if path in self.lines else self._line(path.rpartition(".")[0])


class ExpectedDocument(_Expectation, frozen=True, kw_only=True):
    """The result and the layer decide. Diagnostic codes are not normative, so a difference there is a remark."""

    result: Result
    layer: Layer
    diagnostic: Diagnostic | None

    def judge(self, observation: Json) -> Judgment:
        observed = read(observation, Validated)
        if failures := tuple(self._failures(observed)):
            return Judgment(failures)
        return Judgment(remarks=tuple(self._remarks(observed)))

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
        wanted = self.diagnostic and f'{self.diagnostic.code} at "{self.diagnostic.path}"'
        if wanted and reported and wanted not in reported:
            yield f"the corpus records {wanted}; the driver reported {reported[0]}"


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
        if observed.disposition != self.disposition:
            return Judgment(remarks=("the sets are equal, but are written in another order; §8.3 has them sorted",))
        return Judgment()

    def _differences(self, path: str, expected: Any, observed: Any) -> Iterator[Failure]:
        if isinstance(expected, dict) and isinstance(observed, dict):
            for name, member in expected.items():
                yield from self._differences(f"{path}.{name}", member, observed.get(name, UNSET))
            if extra := sorted(observed.keys() - expected.keys()):
                yield self._failure(path, expected, observed, f"these members should be absent: {', '.join(extra)}")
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
