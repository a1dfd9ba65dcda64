"""Two drivers on the same inputs."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from random import Random

from msgspec import UNSET, Struct
from msgspec.structs import replace

from conformkit.compare.comparer import Comparer
from conformkit.compare.difference import first_difference
from conformkit.compare.shrinking import Shrinker, sort_key
from conformkit.runner.driver import Driver, DriverError, Json, Unsupported
from conformkit.runner.playing import require_capabilities
from conformkit.runner.results import CaseError, Category

_DRIVER_FAULTS = {Category.DRIVER_CRASHED, Category.DRIVER_TIMEOUT, Category.DRIVER_PROTOCOL}
# Shrinking may turn a loop into one that never ends. Such a variant is not worth the whole time limit.
_SECONDS_FOR_A_VARIANT = 2.0


class Input(Struct, frozen=True):
    """`origin` is a case's id, or the seed and number of a generated input."""

    origin: str
    spec: str
    scenario: Json
    needs: frozenset[str]
    version: str = ""


class Reply(Struct, frozen=True):
    """What one driver made of one input: an Observation and its answer, or an error."""

    observation: Json = UNSET
    answer: Json = UNSET
    error: CaseError | None = None


class Disagreement(Struct, frozen=True):
    kind: str
    input: Input
    first: Reply
    second: Reply


class Group(Struct, frozen=True):
    """The inputs that gave one kind of disagreement, and the simplest of them."""

    example: Disagreement
    origins: list[str]


class Comparison(Struct, frozen=True):
    """`skipped` counts, by reason, the inputs that could not be put to both drivers."""

    agreed: int
    skipped: dict[str, int]
    groups: list[Group]

    @property
    def disagreed(self) -> int:
        return sum(len(group.origins) for group in self.groups)


def generate_inputs(spec: str, comparer: Comparer, seed: int, count: int, version: str = "") -> Iterator[Input]:
    """Each input has a generator of its own, so the nth is the same however many are asked for."""
    for number in range(1, count + 1):
        scenario = comparer.generate(Random(f"{seed}/{number}"))
        yield Input(f"seed {seed}, input {number}", spec, scenario, comparer.needs(scenario), version)


class Contest:
    def __init__(self, drivers: Sequence[Driver], comparer_for: Callable[[Input], Comparer], timeout: float) -> None:
        self._drivers = drivers
        self._comparer_for = comparer_for
        self._timeout = timeout

    def compare(self, inputs: Iterable[Input]) -> Comparison:
        agreed, skipped = 0, Counter[str]()
        groups: dict[tuple[str, str], Group] = {}
        for given in inputs:
            try:
                found = self._disagreement(given, self._timeout)
            except Unsupported as lack:
                skipped[str(lack)] += 1
                continue
            if found:
                key = given.spec, found.kind
                groups[key] = _joined(groups.get(key), found)
            else:
                agreed += 1
        return Comparison(agreed, dict(skipped), sorted(groups.values(), key=lambda group: -len(group.origins)))

    def shrink(self, group: Group, budget: int) -> Group:
        """The group with the simplest input that still gives its kind of disagreement."""
        best, timeout = group.example, min(self._timeout, _SECONDS_FOR_A_VARIANT)
        # A broken Scenario may crash a driver too, for another reason. Only two answers tell that a variant is sound.
        if best.first.error or best.second.error:
            return group
        comparer = self._comparer_for(best.input)

        def still_disagree(scenario: Json) -> bool:
            nonlocal best
            try:
                variant = replace(best.input, scenario=scenario, needs=comparer.needs(scenario))
                found = self._disagreement(variant, timeout)
            except Unsupported:
                return False
            if found and found.kind == best.kind:
                best = found
            return best is found

        Shrinker(best.input.scenario, still_disagree, budget).shrink(comparer.passes)
        return Group(best, group.origins)

    def _disagreement(self, given: Input, timeout: float) -> Disagreement | None:
        for driver in self._drivers:
            require_capabilities(driver, given.spec, given.needs)
        first, second = (self._reply(driver, given, timeout) for driver in self._drivers)
        if first.error or second.error:
            kind = " against ".join(reply.error.category if reply.error else "an answer" for reply in (first, second))
            return Disagreement(kind, given, first, second)
        return self._on_common_ground(given, first, second) if first_difference(first.answer, second.answer) else None

    def _on_common_ground(self, given: Input, first: Reply, second: Reply) -> Disagreement | None:
        """Two answers may differ only in what one of the drivers did not watch."""
        comparer = self._comparer_for(given)
        seen = comparer.overlap(first.observation, second.observation)
        ours, theirs = (comparer.answer(given.scenario, each) for each in seen)
        if not first_difference(ours, theirs):
            return None
        kind = comparer.kind(given.scenario, *seen)
        return Disagreement(kind, given, replace(first, answer=ours), replace(second, answer=theirs))

    def _reply(self, driver: Driver, given: Input, timeout: float) -> Reply:
        try:
            observation = driver.play(given.spec, given.scenario, timeout)
            return Reply(observation, self._comparer_for(given).answer(given.scenario, observation))
        except DriverError as error:
            if error.category not in _DRIVER_FAULTS:
                raise Unsupported(error.category) from error
            return Reply(error=CaseError(error.category, str(error)))


def _joined(group: Group | None, found: Disagreement) -> Group:
    group = group or Group(found, [])
    group.origins.append(found.input.origin)
    is_simpler = sort_key(found.input.scenario) < sort_key(group.example.input.scenario)
    return Group(found, group.origins) if is_simpler else group
