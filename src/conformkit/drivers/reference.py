"""The reference driver: the built-in engines, in this process."""

from collections.abc import Iterable

from conformkit import __version__
from conformkit.drivers.in_process import InProcessDriver
from conformkit.runner.driver import DriverInfo
from conformkit.runner.specs import Spec


def open_reference(specs: Iterable[Spec]) -> InProcessDriver:
    """Only the engines of `specs` are imported, so that a run does not pay for the others."""
    engines = {spec: spec.engine() for spec in specs}
    info = DriverInfo(
        name="reference",
        version=__version__,
        specs={spec.name: spec.versions[-1] for spec in engines},
        capabilities=frozenset[str]().union(*(engine.capabilities for engine in engines.values())),
        follows=tuple(spec.name for spec in engines),
    )
    players = {spec.name: engine.play for spec, engine in engines.items()}
    plan_players = {spec.name: engine.play_plan for spec, engine in engines.items() if engine.play_plan}
    return InProcessDriver(info, players, plan_players)
