"""The embedding and rerank providers, under the same names."""

from functools import partial
from typing import Any

from openarmature import retrieval as official

from conformkit.suites.openarmature.drivers.official.lacks import call_if_able
from conformkit.suites.openarmature.drivers.official.transport import bridged


def __getattr__(name: str) -> Any:
    offered = getattr(official, name)
    return partial(_provider, offered) if name.endswith("Provider") else offered


def _provider(kind: Any, transport: Any, **settings: Any) -> Any:
    return call_if_able(kind, transport=bridged(transport), **settings)
