"""Faults: named ways for an implementation to be wrong, planted by swapping an engine's functions for a while."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from functools import wraps
from typing import Any, TypeAlias
from unittest import mock

from conformkit.runner.versions import Dated

Apply: TypeAlias = Callable[[], AbstractContextManager[object]]


class Fault(Dated, frozen=True):
    """Inside `with fault.apply():`, the reference driver of this process has the fault.

    It is planted only in cases of the versions whose rule it breaks.
    """

    name: str
    description: str
    apply: Apply


@dataclass(frozen=True)
class _Swap:
    owner: Any
    name: Any
    wrong: Callable[..., Any]
    when: Callable[..., object] | None

    def made(self) -> AbstractContextManager[object]:
        in_table = isinstance(self.owner, dict)
        real = self.owner[self.name] if in_table else getattr(self.owner, self.name)

        @wraps(real, updated=())
        def stand_in(*args: Any, **kwargs: Any) -> Any:
            if self.when and not self.when(*args, **kwargs):
                return real(*args, **kwargs)
            return self.wrong(real, *args, **kwargs)

        if in_table:
            return mock.patch.dict(self.owner, {self.name: stand_in})
        return mock.patch.object(self.owner, self.name, stand_in)


@dataclass(frozen=True)
class Patch:
    """`with patch():` makes the swaps, and `a + b` makes those of both.

    A case that calls none of the swapped functions cannot notice the patch, so the audit does not play it again.
    """

    swaps: tuple[_Swap, ...]

    def __add__(self, other: "Patch") -> "Patch":
        return Patch(self.swaps + other.swaps)

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with ExitStack() as stack:
            for swap in self.swaps:
                stack.enter_context(swap.made())
            yield

    def harmless(self, notify: Callable[[], object]) -> "Patch":
        """A patch of the same functions that only tells when one of them is called."""

        def watch(real: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
            notify()
            return real(*args, **kwargs)

        return Patch(tuple(_Swap(swap.owner, swap.name, watch, swap.when) for swap in self.swaps))


def around(owner: object, name: object, wrong: Callable[..., Any], when: Callable[..., object] | None = None) -> Patch:
    """Call `wrong` in place of a module's function, a class's method or a table's entry. It gets the real one first.

    With `when`, only for the arguments that pass that test.
    """
    return Patch((_Swap(owner, name, wrong, when),))


def entries(table: dict[Any, Any], wrong: Mapping[Any, Any]) -> Apply:
    """Put other values in a table. Since no call shows who reads them, every case is played again."""
    return lambda: mock.patch.dict(table, wrong)
