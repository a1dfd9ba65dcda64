"""Where a route lies under a base URL. Each function takes the base's path and a route such as `/v1/messages`."""

import re
from collections.abc import Callable
from typing import TypeAlias

Router: TypeAlias = Callable[[str, str], str]

_VERSION = re.compile(r"/v[0-9]+(?:[a-z]+[0-9]*)?(?=/|$)")
_WHOLE_ROUTE = re.compile(r"/(chat/completions|embeddings|rerank)$")


def under_origin(base: str, route: str) -> str:
    """The route with its version, as the SDKs of Anthropic, Google and Cohere add it. The base may end in it too."""
    version = _VERSION.match(route)
    return (base.removesuffix(version[0]) if version else base) + route


def under_api_root(base: str, route: str) -> str:
    """OpenAI's SDK takes the API's root and adds no version, while local servers print their address without one.

    A base is the root if it holds a version or an Azure deployment. A whole route also shows where the root is.
    """
    root = _WHOLE_ROUTE.sub("", base)
    is_root = root != base or _VERSION.search(root) or "/openai/deployments/" in root
    return root + (route.removeprefix("/v1") if is_root else route)
