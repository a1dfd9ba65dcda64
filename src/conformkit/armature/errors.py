"""The root of the runtime's errors, and their classification through the engine's wrappers."""

import errno
from collections.abc import Iterator
from dataclasses import dataclass
from os import PathLike
from typing import Any, ClassVar

__all__ = [
    "ArmatureError",
    "CaughtException",
    "CauseLink",
    "StoreError",
    "category_of",
    "classify_cause_chain",
    "is_transient",
]

_TRANSIENT_CATEGORIES = frozenset({"provider_unavailable", "provider_rate_limit", "provider_model_not_loaded"})
_PERMANENT_CATEGORIES = frozenset(
    {"provider_authentication", "provider_invalid_model", "provider_invalid_request", "provider_invalid_response"}
)
_DEFECT_CATEGORIES = frozenset(
    {
        "checkpoint_record_invalid",
        "invocation_suspended",
        "node_exception",  # With no cause, it is a fan-out that cannot start.
        "prompt_not_found",
        "prompt_render_error",
        "provider_unsupported_content_block",
        "routing_error",
        "state_validation_error",
        "step_limit_exceeded",
        "structured_output_invalid",
        "suspension_in_unsupported_context",
    }
)


class ArmatureError(Exception):
    """An error that a spec names. `category` is the spec's identifier for it."""

    category: str
    carrier: ClassVar[bool] = False
    """True of the wrappers that the engine puts around a node's failure (pipeline-utilities §6.3)."""
    invocation_id: str
    """On an error that ended an invocation, the id to resume it by. Absent from other errors."""

    def __reduce__(self) -> tuple[Any, ...]:
        # Exception's own method calls `cls(*args)`, which fails for any subclass that builds its own message.
        return type(self).__new__, (type(self), *self.args), self.__dict__


class StoreError(OSError):
    """A store's database cannot be used. The engine reports this as the cause of the error that the spec names."""

    def __init__(self, path: PathLike[str] | str, problem: str) -> None:
        super().__init__(f"cannot use {path}: {problem}")
        self._arguments = path, problem

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._arguments


@dataclass(frozen=True, slots=True)
class CauseLink:
    """One exception of a cause chain."""

    category: str | None
    message: str
    carrier: bool


@dataclass(frozen=True, slots=True)
class CaughtException:
    """A cause chain, outermost first, with the category and message of the link that speaks for it."""

    category: str | None
    message: str
    chain: tuple[CauseLink, ...]


def category_of(error: BaseException) -> str | None:
    """The category that an exception itself carries. It need not be an `ArmatureError`."""
    category = getattr(error, "category", None)
    return category if isinstance(category, str) and category else None


def classify_cause_chain(error: BaseException) -> CaughtException:
    """Classify a failure through its carriers (pipeline-utilities §6.4)."""
    chain = tuple(CauseLink(category_of(link), str(link), _is_carrier(link)) for link in _causes(error))
    failures = [link for link in chain if not link.carrier]
    if not failures:
        return CaughtException(None, chain[0].message, chain)
    derived = next((link for link in failures if link.category), failures[0])
    return CaughtException(derived.category, derived.message, chain)


def is_transient(error: BaseException) -> bool:
    """Whether trying again may help. Looks through one carrier and no further (pipeline-utilities §6.1)."""
    cause = error.__cause__ if _is_carrier(error) else None
    return _is_marked_transient(error) or (cause is not None and _is_marked_transient(cause))


def is_defect(error: BaseException) -> bool:
    """Whether a failure looks like a mistake in the program or its data, which the same input would meet again.

    Unless the network failed on the way, the deepest cause decides. An exception that is built into Python is a
    defect, as is any `ValueError`, `TypeError` or `LookupError`. Of other libraries' errors nothing is known.
    """
    causes = list(_causes(error))
    if any(_is_network_failure(each) or _is_marked_transient(each) for each in causes):
        return False
    if any(_is_marked_permanent(each) for each in causes):
        return True
    root = causes[-1]
    if isinstance(root, BaseExceptionGroup):
        return any(map(is_defect, root.exceptions))
    if (category := category_of(root)) is not None:
        return category in _DEFECT_CATEGORIES
    return type(root).__module__ == "builtins" or isinstance(root, ValueError | TypeError | LookupError)


def is_outage(error: BaseException) -> bool:
    """Whether a store or the network failed beneath this error."""
    failed = any(isinstance(each, StoreError) or _is_network_failure(each) for each in _causes(error))
    return failed and not is_defect(error)


def _is_network_failure(error: BaseException) -> bool:
    unreachable = isinstance(error, OSError) and error.errno in (errno.ENETDOWN, errno.ENETUNREACH, errno.EHOSTUNREACH)
    return unreachable or isinstance(error, ConnectionError | TimeoutError)


def _is_marked_permanent(error: BaseException) -> bool:
    flagged = getattr(error, "transient", None) is False and not _is_carrier(error)
    return flagged or category_of(error) in _PERMANENT_CATEGORIES


def _is_marked_transient(error: BaseException) -> bool:
    category = category_of(error)
    flagged = getattr(error, "transient", False) is True and category not in _PERMANENT_CATEGORIES
    return flagged or category in _TRANSIENT_CATEGORIES


def _is_carrier(error: BaseException) -> bool:
    return isinstance(error, ArmatureError) and error.carrier


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__
