"""A base for the records that users' stores keep, and to which a release may add a field."""

from dataclasses import MISSING
from typing import TYPE_CHECKING, Any


class Extended:
    """A dataclass that was pickled before it had a field, and so is restored without it, reads that field's default."""

    __slots__ = ()

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            field = self.__dataclass_fields__.get(name)
            if field is None or field.default is field.default_factory is MISSING:
                raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
            return field.default_factory() if field.default is MISSING else field.default
