"""Nodes that fail for a while (§5.1)."""

import copy
from collections import Counter
from collections.abc import Callable, Hashable
from typing import Any

from msgspec.structs import replace

from conformkit.drivers.openarmature.failures import mock_error
from conformkit.drivers.openarmature.parts.items import item_or_index
from conformkit.drivers.openarmature.probes import instance, lineage
from conformkit.drivers.openarmature.sites import NodeCall, NodeSite
from conformkit.drivers.openarmature.stage import Stage
from conformkit.drivers.openarmature.tables import Action, action
from conformkit.suites.openarmature.inputs import flaky
from conformkit.suites.openarmature.inputs.nodes import MockFailure

_RETRYABLE = "provider_unavailable"


@action("flaky")
def _flaky(mock: flaky.Flaky, site: NodeSite) -> Action:
    own, runs = MockFailure(category=mock.category, cause=mock.cause), _Runs()
    sequence = [
        each and replace(each, category=each.category or own.category, cause=each.cause or own.cause)
        for each in mock.failure_sequence
    ]

    def failure(call: NodeCall) -> MockFailure | None:
        if mock.fail_first_invocation_only and _is_first_run(site.stage):
            return own
        run = runs.count(instance(site.stage))
        if run < mock.fail_count:
            return own
        return sequence[run] if run < len(sequence) else None

    return _failing(failure, mock.success_update | mock.on_success)


@action("flaky_by_index")
def _by_index(mock: flaky.FlakyByIndex, site: NodeSite) -> Action:
    runs = _Runs()

    def failure(call: NodeCall) -> MockFailure | None:
        if mock.fail_when_idx is not None and item_or_index(call) == mock.fail_when_idx:
            # §5.1's default category is "meaningful only for the retrying form".
            return MockFailure(category=mock.category, cause=mock.cause)
        if runs.count(_instance_of_invocation(site.stage)) < mock.fail_count_per_idx:
            return MockFailure(category=mock.category or _RETRYABLE, cause=mock.cause)
        return None

    return _failing(failure, mock.success_compute)


@action("flaky_per_index")
def _per_index(mock: flaky.FlakyPerIndex, site: NodeSite) -> Action:
    def failure(call: NodeCall) -> MockFailure | None:
        failing = mock.always_fail_indices + (mock.fail_first_run_indices if _is_first_run(site.stage) else [])
        return MockFailure(category=mock.category, cause=mock.cause) if lineage(site.stage)[0] in failing else None

    return _failing(failure, mock.success_compute)


@action("flaky_instance_only")
def _instance_only(mock: flaky.FlakyInstanceOnly, site: NodeSite) -> Action:
    runs = _Runs()

    def failure(call: NodeCall) -> MockFailure | None:
        failing = runs.count(_instance_of_invocation(site.stage)) < mock.fail_count_per_instance
        return MockFailure(category=mock.category, cause=mock.cause) if failing else None

    return _failing(failure, mock.success_compute)


@action("flaky_resume_aware")
def _resume_aware(mock: flaky.FlakyResumeAware, site: NodeSite) -> Action:
    runs = _Runs()

    def failure(call: NodeCall) -> MockFailure | None:
        due = mock.fail_first_invocation_count if _is_first_run(site.stage) else mock.fail_resumed_invocation_count
        failing = runs.count((site.stage.index, instance(site.stage))) < due
        return MockFailure(category=mock.category, cause=mock.cause) if failing else None

    return _failing(failure, mock.on_success)


def _is_first_run(stage: Stage) -> bool:
    return stage.index == 0 and not stage.resuming


def _instance_of_invocation(stage: Stage) -> Hashable:
    """A resume keeps the correlation id, and goes on with the same instances. A new invocation has its own."""
    return stage.api.context.current_correlation_id(), instance(stage)


class _Runs:
    def __init__(self) -> None:
        self._seen: Counter[Hashable] = Counter()

    def count(self, key: Hashable) -> int:
        """How many runs under this key came before this one."""
        self._seen[key] += 1
        return self._seen[key] - 1


def _failing(failure_of: Callable[[NodeCall], MockFailure | None], success: dict[str, Any]) -> Action:
    async def act(call: NodeCall) -> None:
        if failure := failure_of(call):
            raise mock_error(failure)
        call.write({target: _resolved(value, call) for target, value in success.items()})

    return act


def _resolved(value: Any, call: NodeCall) -> Any:
    names_a_field = isinstance(value, str) and value in call.site.graph.schema.fields
    return call.read(value) if names_a_field else copy.deepcopy(value)
