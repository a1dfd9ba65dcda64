"""OpenArmature as `compare` sees it."""

from collections.abc import Mapping
from random import Random

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.compare import answers, fixtures, graphs, passes
from conformkit.suites.openarmature.edition import Edition


class GraphComparer:
    """Generates, shrinks and writes out graph Scenarios that one Edition admits."""

    passes = passes.PASSES

    def __init__(self, edition: Edition) -> None:
        self._edition = edition

    def generate(self, random: Random) -> Json:
        return graphs.generate(random, self._edition)

    def needs(self, scenario: Json) -> frozenset[str]:
        return passes.needs(scenario, self._edition)

    def answer(self, scenario: Json, observation: Json) -> Json:
        return answers.answer(scenario, observation, self._edition.channels)

    def overlap(self, first: Json, second: Json) -> tuple[Json, Json]:
        return answers.overlap(first, second)

    def kind(self, scenario: Json, first: Json, second: Json) -> str:
        return answers.kind(self.answer(scenario, first), self.answer(scenario, second))

    def stage(self, scenario: Json, observation: Json, name: str) -> Mapping[str, bytes]:
        return fixtures.stage(scenario, observation, name, self._edition)
