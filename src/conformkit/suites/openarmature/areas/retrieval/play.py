"""Playing calls on an embedding or a rerank provider."""

from typing import Any

from conformkit.suites.openarmature.areas.wire.play import Providers
from conformkit.suites.openarmature.plan.operations import Embed, Rerank
from conformkit.suites.openarmature.player.stage import Call, Repertoire, Stage


async def _embed(op: Embed, call: Call) -> None:
    stage = call.stage
    config = None if op.config is None else stage.api.retrieval.EmbeddingRuntimeConfig(**op.config)
    texts = [_rendered_text(stage)] if op.input is None else op.input
    call.write(op.into, stage.plain(await stage.part(Providers).made[op.provider].embed(texts, config=config)))


async def _rerank(op: Rerank, call: Call) -> None:
    stage = call.stage
    config = None if op.config is None else stage.api.retrieval.RerankRuntimeConfig(**op.config)
    query = _rendered_text(stage) if op.query is None else op.query
    response = await stage.part(Providers).made[op.provider].rerank(query, op.documents, top_k=op.top_k, config=config)
    call.write(op.into, stage.plain(response))


def _rendered_text(stage: Stage) -> Any:
    prompt: Any = stage.api.prompts.current_prompt_result()
    return prompt.messages[0].content


PLAY = Repertoire(operations={Embed: _embed, Rerank: _rerank})
