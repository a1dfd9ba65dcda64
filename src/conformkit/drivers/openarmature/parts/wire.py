"""Watching the wire, so that a step without requests can be told from one that nobody watched."""

from conformkit.drivers.openarmature import tables
from conformkit.drivers.openarmature.stage import Part


@tables.part
class Wire(Part):
    capabilities = ("llm-provider", "retrieval-provider")

    async def before_step(self) -> None:
        self.stage.record["wire_requests"] = []
