"""Keeping inline images out of errors, whose text reaches spans, logs and Langfuse (observability §5.5.5).

A server that refuses a request often quotes it: whole, cut short, wrapped or escaped. Only the call knows which
stretches of that quotation are an image, so they are struck out here, before anyone sees the error.
"""

import re
from collections.abc import Sequence

from conformkit.armature._http import ProviderError
from conformkit.armature.llm.messages import ImageBlock, ImageSourceInline, Message

_STRUCK = "[inline image redacted]"
_SAMPLE_LENGTH = 16  # Too long to match an image by chance.
_SAMPLES = 8
_ENCODED = re.compile(rf"[\w+/%\\-]{{{_SAMPLE_LENGTH},}}(?:\r?\n[\w+/%\\-]+)*=*", re.ASCII)


def strike_inline_images(error: ProviderError, messages: Sequence[Message]) -> None:
    """Remove from the error's message whatever it quotes of the inline images in `messages`."""
    images = [
        block.source.base64_data
        for message in messages
        if not isinstance(message.content, str)
        for block in message.content
        if isinstance(block, ImageBlock) and isinstance(block.source, ImageSourceInline)
    ]
    if images:
        error.args = tuple(_struck(part, images) if isinstance(part, str) else part for part in error.args)


def _struck(text: str, images: Sequence[str]) -> str:
    text = _ENCODED.sub(lambda stretch: _STRUCK if _is_quoted_from(stretch[0], images) else stretch[0], text)
    for image in filter(None, images):  # One that is shorter than a sample.
        text = text.replace(image, _STRUCK)
    return text


def _is_quoted_from(stretch: str, images: Sequence[str]) -> bool:
    """Escapes spoil some samples of a quotation, so any one that matches is enough."""
    last = len(stretch) - _SAMPLE_LENGTH
    starts = {last * index // _SAMPLES for index in range(_SAMPLES + 1)}
    return any(stretch[start : start + _SAMPLE_LENGTH] in image for start in starts for image in images)
