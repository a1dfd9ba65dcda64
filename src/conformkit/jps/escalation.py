"""Who a pack hands off to when it reaches no outcome (§6.7)."""

from msgspec import Struct

from conformkit.jps.disposition import Reason, Target
from conformkit.jps.document import EscalationObject


class Route(Struct, frozen=True):
    """A target that is selected when a handoff is requested for one of `triggers`, or for anything if that is None."""

    target: Target
    triggers: tuple[Reason, ...] | None = None


class Escalation(Struct, frozen=True):
    """The reasons for which a pack requests a handoff, and either the one `target` or the `routes` that get it."""

    triggers: tuple[Reason, ...]
    target: Target | None = None
    routes: tuple[Route, ...] | None = None
    message: str | None = None


def read_escalation(written: EscalationObject) -> Escalation:
    target = Target(**written["target"]) if "target" in written else None
    return Escalation(tuple(map(Reason, written["triggers"])), target, read_routes(written), written.get("message"))


def read_routes(written: EscalationObject) -> tuple[Route, ...] | None:
    """The routes in the order of their declaration, or None if there is a single target instead."""
    if "routes" not in written:
        return None
    return tuple(
        Route(Target(**route["target"]), tuple(map(Reason, route["triggers"])) if "triggers" in route else None)
        for route in written["routes"]
    )
