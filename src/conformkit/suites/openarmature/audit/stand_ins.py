"""The shapes that most wrong functions have. Each is given the real function first, and then its arguments."""

from collections.abc import Callable
from typing import Any, TypeAlias

from conformkit.armature.errors import ArmatureError

Real: TypeAlias = Callable[..., Any]


def always(value: object) -> Real:
    return lambda *_, **__: value


def then(change: Callable[[Any], object]) -> Real:
    """Change what the real function returns."""
    return lambda real, *arguments, **keywords: change(real(*arguments, **keywords))


def skipped(*_: object, **__: object) -> None:
    pass


async def skipped_async(*_: object, **__: object) -> None:
    """`skipped`, for a coroutine function."""


def refuses(check: Real, *arguments: object) -> bool:
    try:
        check(*arguments)
    except (ArmatureError, ValueError):
        return True
    return False
