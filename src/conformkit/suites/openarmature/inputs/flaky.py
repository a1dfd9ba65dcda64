"""Nodes that fail for a while (§5.1).

In each mapping that they return on success, text that names a state field stands for that field's value.
"""

from collections.abc import Callable, Iterator
from typing import Any

from msgspec import Struct

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.directives import Input
from conformkit.suites.openarmature.inputs.nodes import Count, MockFailure
from conformkit.suites.openarmature.scenario import NODE


class Flaky(Struct, frozen=True):
    fail_count: Count = 0
    category: str | None = None
    failure_sequence: list[MockFailure | None] = []
    success_update: dict[str, Any] = {}
    fail_first_invocation_only: bool = False
    on_success: dict[str, Any] = {}
    cause: MockFailure | None = None


class _Failing(Struct, frozen=True, kw_only=True):
    category: str | None = None
    cause: MockFailure | None = None


class FlakyByIndex(_Failing, frozen=True):
    success_compute: dict[str, Any]
    fail_when_idx: int | None = None
    fail_count_per_idx: Count = 0


class FlakyPerIndex(_Failing, frozen=True):
    success_compute: dict[str, Any]
    fail_first_run_indices: list[int] = []
    always_fail_indices: list[int] = []


class FlakyInstanceOnly(_Failing, frozen=True):
    fail_count_per_instance: Count
    success_compute: dict[str, Any]


class FlakyResumeAware(_Failing, frozen=True):
    fail_first_invocation_count: Count
    fail_resumed_invocation_count: Count
    on_success: dict[str, Any]


def _needs_one_of(*forms: str) -> Callable[[Json], Iterator[str]]:
    def faults(mock: Json) -> Iterator[str]:
        if mock.keys().isdisjoint(forms):
            yield f"The mock never fails: it needs {' or '.join(f'`{form}`' for form in forms)}."

    return faults


DIRECTIVES = {
    "pipeline-utilities": [
        Input(
            "flaky",
            NODE,
            Flaky,
            rule=_needs_one_of("failure_sequence", "fail_first_invocation_only", "fail_count"),
            section="5.1",
            help="Fails the listed attempts, or the whole first invocation.",
        ),
        Input(
            "flaky_by_index",
            NODE,
            FlakyByIndex,
            rule=_needs_one_of("fail_when_idx", "fail_count_per_idx"),
            section="5.1",
            help="Fails the instance that has this item, or the first attempts of every instance.",
        ),
        Input(
            "flaky_per_index",
            NODE,
            FlakyPerIndex,
            rule=_needs_one_of("fail_first_run_indices", "always_fail_indices"),
            section="5.1",
            help="Fails the instances at these indices, in the first invocation or in all.",
        ),
        Input("flaky_instance_only", NODE, FlakyInstanceOnly, section="5.1", help="Fails each instance's first runs."),
        Input(
            "flaky_resume_aware",
            NODE,
            FlakyResumeAware,
            section="5.1",
            help="Fails so many attempts of the first invocation, and so many of a resumed one.",
        ),
    ]
}
