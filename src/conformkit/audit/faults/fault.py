"""A named, plausible way for an implementation to be wrong."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import TypeAlias

from msgspec import Struct

Apply: TypeAlias = Callable[[], AbstractContextManager[object]]


class Fault(Struct, frozen=True):
    """Inside `with fault.apply():`, the reference driver of this process has the fault."""

    name: str
    description: str
    apply: Apply
