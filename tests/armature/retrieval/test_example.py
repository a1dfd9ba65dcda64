import asyncio
import os
import sys
from pathlib import Path

from tests.armature.llm.replies import completion
from tests.armature.loopback import reply, serving
from tests.armature.retrieval.servers import indexed, results

EXAMPLE = Path(__file__).parents[3] / "examples" / "retrieve_rerank_answer.py"
SETTINGS = ("EMBED_", "RERANK_", "CHAT_", "API_KEY")


async def run_example(server):
    environment = {name: value for name, value in os.environ.items() if not name.startswith(SETTINGS)}
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, EXAMPLE, "Who retries?"),
        env=environment | {"MODEL_URL": server.url},
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.STDOUT,
    )
    output, _ = await process.communicate()
    return process.returncode, output.decode().splitlines()


async def test_the_example_answers_from_the_notes_that_it_retrieved_and_reranked():
    notes, question = indexed([[0, 1], [1, 1], [1, 0], [2, 1]]), indexed([[1, 0]])
    replies = [notes, question, results([(2, 0.1), (1, 0.9)]), completion("Middleware.")]
    async with serving(*map(reply, replies)) as server:
        status, lines = await run_example(server)
    *_, rerank, chat = server.requests
    _, second, third = rerank.body["documents"]
    assert (status, lines) == (0, ["Middleware.", f"- {second}", f"- {third}"])
    assert "never retries" in second
    assert chat.body["messages"][0]["content"].endswith(f"{second}\n{third}")


async def test_the_example_names_the_step_that_failed():
    async with serving(reply({"error": "no such model"}, 404)) as server:
        assert await run_example(server) == (1, ["retrieve: no such model"])
