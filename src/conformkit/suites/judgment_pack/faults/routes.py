"""Faults in what came with 0.3.0: routes (§8.1), ceiling profiles (§4.1) and surrogates (§2.1)."""

from collections.abc import Callable, Sequence, Set
from functools import partial
from typing import Any, TypeAlias

from msgspec.structs import replace

from conformkit.audit.faults import Apply, Fault, around
from conformkit.jps import Handoff, Reason, Route, Target, carrier, resolution, structure
from conformkit.jps.values import Value
from conformkit.suites.judgment_pack.faults.documents import overlooking

_Routed: TypeAlias = Callable[[Handoff, Set[Reason], Sequence[Route]], Handoff]

_fault = partial(Fault, since="0.3.0")


def _targets(change: Callable[[tuple[Target, ...]], Sequence[Target]]) -> Apply:
    def wrong(routed: _Routed, *arguments: Any) -> Handoff:
        request = routed(*arguments)
        return replace(request, routes=tuple(change(request.routes or ())))

    return around(resolution, "routed", wrong)


def _unfiltered(routed: _Routed, request: Handoff, reasons: Set[Reason], routes: Sequence[Route]) -> Handoff:
    return routed(request, reasons, [Route(each.target) for each in routes])


def _every_trigger_needed(routed: _Routed, request: Handoff, reasons: Set[Reason], routes: Sequence[Route]) -> Handoff:
    return routed(request, reasons, [each for each in routes if set(each.triggers or ()) <= reasons])


def _open_routes_request(routed: _Routed, request: Handoff, reasons: Set[Reason], routes: Sequence[Route]) -> Handoff:
    return routed(request if request.triggered_by else Handoff("requested", tuple(sorted(reasons))), reasons, routes)


def _request_without_route(routed: _Routed, request: Handoff, *rest: Any) -> Handoff:
    return replace(request, routes=routed(request, *rest).routes)


def _triggers_narrowed(routed: _Routed, request: Handoff, reasons: Set[Reason], routes: Sequence[Route]) -> Handoff:
    taken = {reason for each in routes for reason in each.triggers or reasons}
    return routed(Handoff(request.state, tuple(sorted(taken.intersection(request.triggered_by)))), reasons, routes)


def _empty_routes_omitted(routed: _Routed, *arguments: Any) -> Handoff:
    request = routed(*arguments)
    return replace(request, routes=request.routes or None)


def _always_under(profile: str) -> Apply:
    def wrong(check: Callable[..., Any], pack: Value, *rest: Any) -> Any:
        is_known = isinstance(pack, dict) and pack.get("profile", "base") in ("base", "extended")
        return check(pack | {"profile": profile} if is_known else pack, *rest)

    return around(structure, "check", wrong)


FAULTS = (
    _fault("first-route-only", "Takes routes for alternatives, and requests the first.", _targets(lambda t: t[:1])),
    _fault("routes-deduplicated", "Requests a repeated target once.", _targets(lambda t: list(dict.fromkeys(t)))),
    _fault("routes-sorted", "Sorts the routes as if they were a set.", _targets(lambda t: sorted(t, key=repr))),
    _fault("route-filters-ignored", "Selects every route.", around(resolution, "routed", _unfiltered)),
    _fault(
        "direct-request-skips-filters",
        "Selects every route for a direct request.",
        around(resolution, "routed", _unfiltered, lambda _, reasons, __: Reason.EXCEPTION_ESCALATION in reasons),
    ),
    _fault(
        "route-needs-every-trigger",
        "Selects a route only when all of its triggers are reasons.",
        around(resolution, "routed", _every_trigger_needed),
    ),
    _fault(
        "open-route-requests",
        "Lets a route without triggers make a request of its own.",
        around(resolution, "routed", _open_routes_request),
    ),
    _fault(
        "request-without-a-route",
        "Reports a request although no route is selected.",
        around(resolution, "routed", _request_without_route),
    ),
    _fault(
        "routes-narrow-the-triggers",
        "Lists as triggers only the reasons that selected a route.",
        around(resolution, "routed", _triggers_narrowed),
    ),
    _fault(
        "empty-routes-omitted",
        "Leaves `routes` out when it is empty.",
        around(resolution, "routed", _empty_routes_omitted),
    ),
    _fault(
        "target-beside-routes", "Does not hold an escalation to one of its two forms.", overlooking(structure, "ONEOF")
    ),
    _fault("ceilings-always-extended", "Raises the ceilings of a pack that does not ask.", _always_under("extended")),
    _fault("ceilings-always-base", "Holds an extended pack to the base ceilings.", _always_under("base")),
    _fault(
        "lone-surrogates-accepted",
        "Takes an unpaired surrogate for JSON.",
        around(carrier, "lone_surrogate", lambda *_: None),
    ),
)
