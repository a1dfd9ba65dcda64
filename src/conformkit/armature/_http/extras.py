"""How a caller's extras join the fields that a mapping manages (llm-provider §6, Managed-field collision)."""

from collections.abc import Collection, Mapping
from types import MappingProxyType
from typing import Any

from conformkit.armature._http.errors import ProviderInvalidRequest


def with_extras(
    managed: Mapping[str, Any],
    extras: Mapping[str, Any],
    *,
    additive: Collection[str] = (),
    shared: Collection[str] = (),
    implied: Mapping[str, Any] = MappingProxyType({}),
) -> dict[str, Any]:
    """`managed` plus `extras`.

    `additive` names the managed lists of strings that an extra may extend, and `shared` the objects of which the
    mapping manages only the members that it sets. `implied` holds the fields that the mapping manages by leaving
    them out, each with the value that its absence means.
    """
    body = dict(managed)
    for key, extra in extras.items():
        if key in managed and key in additive:
            body[key] = merge_additive(managed[key], extra)
        elif key in managed and key in shared and isinstance(extra, Mapping):
            body[key] = with_extras(managed[key], extra)
        elif key in managed or key in implied:
            reject_conflict(key, managed[key] if key in managed else implied[key], extra)
        else:
            body[key] = extra
    return body


def merge_additive(managed: list[str], extra: object) -> list[str]:
    """The mapping's values, then the caller's, each once. An extra that is malformed anywhere counts as absent."""
    if isinstance(extra, list | tuple) and all(isinstance(item, str) for item in extra):
        return list(dict.fromkeys([*managed, *extra]))
    return managed


def reject_conflict(key: str, managed: object, extra: object) -> None:
    """Let an extra repeat a managed value, and never replace it."""
    if not _same_json(managed, extra):
        raise ProviderInvalidRequest(
            f"extras[{key!r}] conflicts with the value that this call sets for `{key}`; remove it from extras"
        )


def _same_json(left: object, right: object) -> bool:
    """Equality of decoded JSON, in which 1 equals 1.0 and does not equal true."""
    if isinstance(left, Mapping) and isinstance(right, Mapping):
        return left.keys() == right.keys() and all(_same_json(left[key], right[key]) for key in left)
    if isinstance(left, list | tuple) and isinstance(right, list | tuple):
        return len(left) == len(right) and all(map(_same_json, left, right))
    return left == right and isinstance(left, bool) == isinstance(right, bool)
