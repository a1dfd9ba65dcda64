"""Laws: MUSTs that hold on any Observation, whatever its case asserts."""

from conformkit.runner.versions import Dated


class Law(Dated, frozen=True):
    """What every spec says of a law. `section` cites where the prose requires it, such as "graph-engine §6"."""

    name: str
    section: str
    help: str
