"""Two ways to swap a part of the engine for the length of a `with` block."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from functools import partial
from typing import Any, TypeAlias
from unittest import mock

Patch: TypeAlias = Callable[[], AbstractContextManager[object]]


def around(owner: object, name: str, wrong: Callable[..., Any]) -> Patch:
    """Call `wrong` in a function's place. Its first argument is the real function."""
    return lambda: mock.patch.object(owner, name, partial(wrong, getattr(owner, name)))


def entries(table: dict[Any, Any], wrong: Mapping[Any, Any]) -> Patch:
    return lambda: mock.patch.dict(table, wrong)
