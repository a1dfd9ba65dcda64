"""Which version of the OpenArmature spec the runtime follows.

The runtime follows the newest version. A program that needs an earlier version's rules, or wants the newest rules
enforced where the default only warns, builds its graphs, providers and observers inside `with follow(version):`.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

__all__ = ["SPEC_VERSION", "follow"]

OLDEST_VERSION = "0.109.0"
SPEC_VERSION = "0.121.0"
"""The newest version that the runtime implements."""


@dataclass(frozen=True)
class Followed:
    """The version whose rules apply. An object keeps the one that was in force when it was built.

    Unless the program `named` it, a rule that refuses what `OLDEST_VERSION` accepted gives a warning instead.
    """

    version: str = SPEC_VERSION
    named: bool = False

    def since(self, version: str) -> bool:
        """Whether a rule that came with `version` applies."""
        return _numbers(self.version) >= _numbers(version)


_DEFAULT = Followed()
_FOLLOWED = ContextVar("followed", default=_DEFAULT)


def followed() -> Followed:
    """The version in force for whatever is being built."""
    return _FOLLOWED.get()


@contextmanager
def follow(version: str) -> Iterator[None]:
    """Give the rules of `version`, such as `"0.118.2"`, to each graph, provider and observer built in the block.

    They keep those rules after the block ends. Raises `ValueError` for a version that the runtime does not implement.
    """
    if not _numbers(OLDEST_VERSION) <= _numbers(version) <= _numbers(SPEC_VERSION):
        raise ValueError(f"the runtime implements spec versions {OLDEST_VERSION} to {SPEC_VERSION}, not {version}")
    token = _FOLLOWED.set(Followed(version, named=True))
    try:
        yield
    finally:
        _FOLLOWED.reset(token)


def _numbers(version: str) -> tuple[int, ...]:
    if not re.fullmatch(r"[0-9]+\.[0-9]+\.[0-9]+", version):
        raise ValueError(f"a spec version has three numbers, such as {SPEC_VERSION!r}, but got {version!r}")
    return tuple(map(int, version.split(".")))
