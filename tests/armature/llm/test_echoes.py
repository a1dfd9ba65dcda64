"""An inline image or a credential that a server quotes in its refusal is not in the error."""

import base64
import json
import random
import textwrap
import traceback
from urllib.parse import quote

import httpx2
import pytest

from conformkit.armature.llm import ImageBlock, ImageSourceInline, OpenAIProvider, ProviderInvalidRequest, UserMessage
from tests.armature.llm.replies import answered

IMAGE = base64.b64encode(random.Random(0).randbytes(3001)).decode()
ECHOES = {
    "whole": IMAGE,
    "cut short": IMAGE[:40],
    "its tail": IMAGE[-30:],
    "wrapped": textwrap.fill(IMAGE, 76),
    "wrapped and escaped": json.dumps(textwrap.fill(IMAGE, 76))[1:-1],
    "with escaped slashes": IMAGE.replace("/", "\\/"),
    "percent-encoded": quote(IMAGE.rstrip("="), safe=""),
}


async def refusal(words, image=IMAGE):
    provider, _ = answered(OpenAIProvider, (400, {"error": {"message": words}}))
    block = ImageBlock(source=ImageSourceInline(base64_data=image), media_type="image/png")
    with pytest.raises(ProviderInvalidRequest) as raised:
        await provider.complete([UserMessage(content=[block])])
    return str(raised.value)


@pytest.mark.parametrize("echo", ECHOES.values(), ids=ECHOES)
async def test_a_quoted_image_is_struck_out(echo):
    assert await refusal(f"Bad 'base64,{echo}' here") == "Bad 'base64,[inline image redacted]' here"


async def test_a_very_short_image_is_struck_out_too():
    assert await refusal("Bad 'U0VDUkVU'", image="U0VDUkVU") == "Bad '[inline image redacted]'"


async def test_other_long_words_stay():
    words = "Bad value; see request req_0123456789abcdef0123456789abcdef and https://example.com/docs/errors/400"
    assert await refusal(words) == words


async def test_a_password_is_struck_out_as_it_was_sent_and_as_it_was_typed():
    def refuse(request):
        words = f"{request.headers['Authorization']} is wrong, and so is open/sesame".replace("/", "\\/")
        return httpx2.Response(400, text=f'{{"error": "{words}"}}')

    url = "http://ada:open%2Fsesame@127.0.0.1"
    provider = OpenAIProvider(model="m", base_url=url, transport=httpx2.MockTransport(refuse))
    with pytest.raises(ProviderInvalidRequest) as raised:
        await provider.complete([UserMessage(content="Hi")])
    assert str(raised.value) == "Basic [redacted] is wrong, and so is [redacted]"


async def test_a_key_in_the_base_urls_query_is_in_no_stack_trace():
    url, transport = "http://127.0.0.1/v1?key=swordfish", httpx2.MockTransport(lambda _: httpx2.Response(400))
    provider = OpenAIProvider(model="m", base_url=url, transport=transport)
    with pytest.raises(ProviderInvalidRequest) as raised:
        await provider.complete([UserMessage(content="Hi")])
    stack = "".join(traceback.format_exception(raised.value))
    assert "HTTP 400 from http://127.0.0.1/v1" in stack
    assert "swordfish" not in stack
