"""The services of one Plan: their addresses go into it, and what they saw goes into its answer.

Each Plan has ports of its own, which close when it has been answered. So no case can reach another's mock or records.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from contextlib import closing
from functools import partial
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import urlsplit

from msgspec.structs import replace

from conformkit.runner.driver import DriverError, Json, Unsupported
from conformkit.runner.results import Category
from conformkit.suites.openarmature.plan import Plan, Services
from conformkit.suites.openarmature.plan.providers import Provider, Reply
from conformkit.suites.openarmature.services.mocks import MockServer

if TYPE_CHECKING:
    from conformkit.suites.openarmature.services.loopback import Request, Respond


class Service(NamedTuple):
    """The kit records `channel` for a driver that asks for the service, and those `also` that the driver declares."""

    help: str
    channel: str
    also: tuple[str, ...] = ()


HTTP, OTLP = "service:http", "service:otlp"
SERVICES = {
    HTTP: Service("The kit serves the Plan's mocks on loopback, and itself records `wire_requests`.", "wire_requests"),
    OTLP: Service(
        "The kit receives OTLP on loopback, and itself records `spans`. "
        "So it does `global_spans` and `log_records`, for a driver that declares those.",
        "spans",
        ("global_spans", "log_records"),
    ),
}
"""Each service, under the feature by which a driver asks for it."""

MAX_RECORDED_BYTES = 64 * 2**20

_SIGNALS = {"/v1/traces": "spans", "/global/v1/traces": "global_spans", "/v1/logs": "log_records", "/v1/metrics": None}


def play_with_services(plan: Plan, features: Collection[str], play: Callable[[Plan], Json]) -> Json:
    """Have the Plan played against the services among the `features`, and put what they saw into the answer.

    Raises `Unsupported` if they cannot stand in for a provider, and `DriverError` if they were misused.
    """
    asked = (service for name, service in SERVICES.items() if name in features)
    channels = [name for service in asked for name in (service.channel, *service.also) if name in plan.record]
    if not channels:
        return play(plan)
    from conformkit.suites.openarmature.services.loopback import Loopback

    log = _Log()
    with closing(Loopback(log.complain)) as loopback:
        if HTTP in features:
            plan = replace(plan, providers=_providers_on_loopback(plan, log, loopback.listen), mocks=[])
        home = loopback.listen(partial(_serve_home, log))
        addresses = Services(step_ended=f"{home}/step-ended", otlp=home if OTLP in features else None)
        with loopback.serving():
            answer = play(replace(plan, services=addresses))
    return log.added_to(answer, channels)


class _Log:
    """What the services saw in each step."""

    def __init__(self) -> None:
        self.steps_ended = 0
        self._seen: dict[tuple[int, str], list[Json]] = defaultdict(list)
        self._recorded_bytes = 0
        self._fault: DriverError | None = None

    def note(self, channel: str, items: list[Json]) -> None:
        self._recorded_bytes += len(json.dumps(items))
        if self._recorded_bytes <= MAX_RECORDED_BYTES:
            self._seen[self.steps_ended, channel] += items
        else:
            self.complain(f"the services were sent more than the limit of {MAX_RECORDED_BYTES // 2**20} MiB")

    def complain(self, message: str) -> None:
        """Make the case an error, since a record that was lost could pass for one that must be absent."""
        self._fault = self._fault or DriverError(Category.DRIVER_PROTOCOL, message)

    def added_to(self, answer: Json, channels: list[str]) -> Json:
        """What came after the last step had ended is the last step's. A malformed answer is left to its reader."""
        if self._fault:
            raise self._fault
        steps = answer.get("steps") if isinstance(answer, Mapping) else None
        if not (isinstance(steps, list) and steps and all(isinstance(step, Mapping) for step in steps)):
            return answer
        if self.steps_ended not in (len(steps) - 1, len(steps)):
            counts = f"took {len(steps)} step(s), but POSTed to `services.step_ended` {self.steps_ended} time(s)"
            raise DriverError(Category.DRIVER_PROTOCOL, f"the driver {counts}")
        for name in channels:
            self._seen[len(steps) - 1, name] += self._seen[len(steps), name]
        completed = [{**step, **{name: self._seen[at, name] for name in channels}} for at, step in enumerate(steps)]
        return {**answer, "steps": completed}


def _providers_on_loopback(plan: Plan, log: _Log, listen: Callable[["Respond"], str]) -> list[Provider]:
    """Each provider, with a port in place of the origin of its `base_url`."""
    mocks = [MockServer(mock) for mock in plan.mocks]
    moved = []
    for provider in plan.providers:
        if provider.base_url is None:
            raise Unsupported("the case is about a provider's default URL, for which the HTTP mock cannot stand in")
        parts = urlsplit(provider.base_url)
        origin = f"{parts.scheme}://{parts.netloc}"
        address = listen(partial(_serve_mock, log, mocks[provider.mock], origin))
        moved.append(replace(provider, base_url=address + provider.base_url[len(origin) :]))
    return moved


def _serve_mock(log: _Log, mock: MockServer, origin: str, request: "Request") -> Reply:
    """The request is recorded under the `origin` that the port stands in for."""
    seen, reply = mock.answer(request.method, origin + request.target, request.headers, request.content)
    log.note("wire_requests", [seen])
    return reply or _refusal(seen["refusal"])


def _serve_home(log: _Log, request: "Request") -> Reply:
    if (request.method, request.target) == ("POST", "/step-ended"):
        log.steps_ended += 1
        return Reply(204)
    try:
        return _receive_export(log, request)
    except ValueError as error:
        message = f"the OTLP receiver cannot take `{request.method} {request.target}`: {error}"
        log.complain(message)
        return _refusal(message)


def _receive_export(log: _Log, request: "Request") -> Reply:
    """Metrics are taken and dropped. They come summed up, and the `metrics` channel has each measurement."""
    from conformkit.suites.openarmature.services import otlp

    if request.method != "POST" or request.target not in _SIGNALS:
        raise ValueError(f"it serves only POST to {', '.join(_SIGNALS)}")
    if channel := _SIGNALS[request.target]:
        records = otlp.log_records_in(request) if channel == "log_records" else otlp.spans_in(request)
        log.note(channel, records)
    return otlp.acceptance(request)


def _refusal(message: str) -> Reply:
    return Reply(400, {"Content-Type": "application/json"}, [json.dumps({"error": {"message": message}})])
