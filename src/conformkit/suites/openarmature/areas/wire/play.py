"""Watching the wire, so that a step without requests can be told from one that nobody watched."""

from conformkit.suites.openarmature.player.stage import Part, Repertoire


class Wire(Part):
    capabilities = ("llm-provider", "retrieval-provider")

    async def before_step(self) -> None:
        self.stage.record["wire_requests"] = []


PLAY = Repertoire(parts=(Wire,))
