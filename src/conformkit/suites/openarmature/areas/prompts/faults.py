"""Faults in fetching and rendering prompts (prompt-management)."""

import html
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from jinja2 import ChainableUndefined

from conformkit.armature.prompts import backends, manager, rendering, result, templates
from conformkit.armature.prompts.backends import CachingPromptBackend
from conformkit.audit.faults import Fault, around
from conformkit.suites.openarmature.audit.stand_ins import Real, always, skipped, then


def _leniently(_: Real, source: str, variables: Mapping[str, object]) -> str:
    return templates._SANDBOX.overlay(undefined=ChainableUndefined).from_string(source).render(variables)


def _escaped(substitute: Real, source: str, variables: Mapping[str, object]) -> Any:
    return substitute(
        source,
        {name: html.escape(each, quote=False) if isinstance(each, str) else each for name, each in variables.items()},
    )


def _contents_hash(content_hash: Real, messages: list[Any]) -> Any:
    return content_hash(repr([message.content for message in messages]))


def _cached_by_name(
    fetch: Real, backend: CachingPromptBackend, name: str, label: str = "production", **ttl: object
) -> Any:
    return fetch(backend, name, next((held for each, held in backend._entries if each == name), label), **ttl)


def _fetched_when_rendered(result: Any) -> Any:
    return result.model_copy(update={"fetched_at": result.rendered_at})


async def _fetched_now(fetch: Real, *key: object, **ttl: object) -> Any:
    return (await fetch(*key, **ttl)).model_copy(update={"fetched_at": datetime.now(UTC)})


def _joined_hash(content_hash: Real, messages: list[Any]) -> Any:
    return content_hash(repr([[each.role for each in messages], "".join(str(each.content) for each in messages)]))


FAULTS = (
    Fault(
        "fetched-at-render-time",
        "Gives a result the time of its rendering as `fetched_at`.",
        around(rendering, "render", then(_fetched_when_rendered)),
    ),
    Fault(
        "fetched-at-cache-hit",
        "Gives a cached prompt the time of the hit as `fetched_at`.",
        around(CachingPromptBackend, "fetch", _fetched_now),
    ),
    Fault(
        "rendered-hash-ignores-boundaries",
        "Hashes the texts of all messages as one.",
        around(rendering, "content_hash", _joined_hash),
    ),
    Fault(
        "negative-default-ttl-accepted",
        "Constructs a manager whose default TTL is negative.",
        around(manager, "reject_negative_ttl", skipped, lambda _, *argument: argument),
    ),
    Fault(
        "undefined-variable-is-empty",
        "Renders a variable that was not given as no text.",
        around(rendering, "substitute", _leniently),
    ),
    Fault(
        "variables-html-escaped",
        "Escapes variables as a web template would.",
        around(rendering, "substitute", _escaped),
    ),
    Fault(
        "variables-rendered-again",
        "Renders the template syntax inside a variable's value.",
        around(rendering, "substitute", lambda real, source, variables: real(real(source, variables), variables)),
    ),
    Fault(
        "rendered-text-stripped",
        "Strips the white space around a rendered text.",
        around(rendering, "substitute", then(str.strip)),
    ),
    Fault(
        "rendered-hash-ignores-roles",
        "Hashes what messages say, and not who says it.",
        around(rendering, "content_hash", _contents_hash),
    ),
    Fault(
        "unfilled-placeholder-is-empty",
        "Renders a placeholder that was not filled as no messages.",
        around(rendering, "fill_placeholder", always([]), lambda name, placeholders: name not in placeholders),
    ),
    Fault(
        "empty-placeholder-refused",
        "Takes a placeholder that is filled with no messages for one that is not filled.",
        around(
            rendering,
            "fill_placeholder",
            lambda real, name, _: real(name, {}),
            lambda name, placeholders: not placeholders.get(name),
        ),
    ),
    Fault(
        "fallback-on-missing-prompt",
        "Tries the next backend for a prompt that the first does not have.",
        around(manager, "falls_back", always(True)),
    ),
    Fault(
        "no-fallback-on-outage",
        "Gives up when the first backend is unavailable.",
        around(manager, "falls_back", always(False)),
    ),
    Fault(
        "resolver-overrides-label",
        "Prefers the resolver's label to the one that the caller named.",
        around(
            manager,
            "choose_label",
            lambda real, name, _, resolver: real(name, None, resolver),
            lambda _name, _label, resolver: resolver,
        ),
    ),
    Fault(
        "zero-ttl-as-unset",
        "Uses the manager's default when a fetch asks for a TTL of zero.",
        around(manager, "choose_ttl", lambda _, _explicit, default: default, lambda explicit, _: explicit == 0),
    ),
    Fault(
        "cache-never-expires",
        "Serves a cached prompt that is older than a positive TTL.",
        around(backends, "is_fresh", lambda _, _age, ttl: ttl != 0),
    ),
    Fault(
        "cache-ignores-label",
        "Caches a prompt by its name alone.",
        around(CachingPromptBackend, "fetch", _cached_by_name),
    ),
    Fault(
        "group-of-one-accepted",
        "Builds a prompt group that has one member.",
        around(result, "require_two_members", skipped, lambda group: group.members),
    ),
)
