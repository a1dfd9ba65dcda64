"""The servers under test: the user's own if `LIVE_URL` is set, and otherwise llama.cpp on loopback."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx2
import pytest

from conformkit.armature.llm import AnthropicProvider, GeminiProvider, OpenAIProvider
from conformkit.armature.retrieval import OpenAIEmbeddingProvider

PROVIDERS = {"openai": OpenAIProvider, "anthropic": AnthropicProvider, "gemini": GeminiProvider}
OWN_URL = os.environ.get("LIVE_URL")
WIRES = [os.environ.get("LIVE_WIRE", "openai")] if OWN_URL else ["openai", "anthropic"]


@contextmanager
def llama_server(log, *flags):
    """The settings of a provider for a llama.cpp server, once it has loaded its model."""
    from live.model import small_model

    if not (program := shutil.which("llama-server")):
        pytest.exit("make live needs llama.cpp's llama-server on PATH, or LIVE_URL and LIVE_MODEL", returncode=2)
    model = os.environ.get("LIVE_GGUF") or small_model(Path(sys.prefix))
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    settings = {"base_url": f"http://127.0.0.1:{port}", "model": "small", "api_key": "live-test-key"}
    command = [program, "--model", model, "--alias", "small", "--host", "127.0.0.1", "--port", str(port), *flags]
    command += ["--api-key", settings["api_key"], "--ctx-size", "2048", "--parallel", "1", "--temp", "0", "--offline"]
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as server:
        try:
            while not is_healthy(settings["base_url"]):
                assert server.poll() is None, log.read_text()
                time.sleep(0.2)
            yield settings
        finally:
            server.terminate()


def is_healthy(url):
    with suppress(httpx2.TransportError):
        return httpx2.get(f"{url}/health").is_success
    return False


def own_server(model_variable):
    if not (model := os.environ.get(model_variable)):
        pytest.skip(f"{model_variable} is not set")
    return {"base_url": OWN_URL, "model": model, "api_key": os.environ.get("LIVE_KEY")}


@pytest.fixture(scope="module")
def chat_server(tmp_path_factory):
    if OWN_URL:
        yield own_server("LIVE_MODEL")
        return
    template = [] if "LIVE_GGUF" in os.environ else ["--chat-template-file", Path(__file__).with_name("chat.jinja")]
    with llama_server(tmp_path_factory.mktemp("chat") / "log", "--jinja", *template) as settings:
        yield settings


@pytest.fixture(params=WIRES)
async def provider(request, chat_server):
    is_openai_itself = "api.openai.com" in chat_server["base_url"]
    options = {"max_tokens_field": "max_completion_tokens"} if is_openai_itself else {}
    async with PROVIDERS[request.param](**chat_server, **options, timeout=300) as provider:
        yield provider


@pytest.fixture(scope="module")
def embedding_server(tmp_path_factory):
    if OWN_URL:
        yield own_server("LIVE_EMBEDDING_MODEL")
        return
    with llama_server(tmp_path_factory.mktemp("embedding") / "log", "--embeddings", "--pooling", "mean") as settings:
        yield settings


@pytest.fixture
async def embedder(embedding_server):
    async with OpenAIEmbeddingProvider(**embedding_server, chunk_size=2, timeout=300) as embedder:
        yield embedder
