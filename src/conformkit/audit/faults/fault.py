"""A named, plausible way for an implementation to be wrong."""

from collections.abc import Callable
from contextlib import AbstractContextManager

from msgspec import Struct


class Fault(Struct, frozen=True):
    """Inside `with fault.apply():`, the reference driver of this process has the fault."""

    name: str
    description: str
    apply: Callable[[], AbstractContextManager[object]]
