"""Labels, fallback and caching."""

from datetime import UTC, datetime

import pytest

from conformkit.armature.prompts import (
    CachingPromptBackend,
    InMemoryPromptBackend,
    MappingLabelResolver,
    PromptManager,
    PromptNotFound,
    PromptStoreUnavailable,
    TextPrompt,
)


class Source:
    """Records each fetch, and answers with a new version or with `error`."""

    def __init__(self, error=None):
        self.error = error
        self.fetches = []

    async def fetch(self, name, label="production", *, cache_ttl_seconds=None):
        self.fetches.append((label, cache_ttl_seconds))
        if self.error:
            raise self.error
        return TextPrompt(name=name, label=label, version=str(len(self.fetches)), template="Hi")


RETIRED = PromptNotFound("retired", name="p", label="production")


@pytest.mark.parametrize(
    ("explicit", "mapping", "label"),
    [
        ("mine", {"p": "own"}, "mine"),
        (None, {"p": "own", "default": "shared"}, "own"),
        (None, {"q": "own", "default": "shared"}, "shared"),
        (None, {}, "production"),
    ],
)
async def test_the_most_specific_label_wins(explicit, mapping, label):
    manager = PromptManager(Source(), label_resolver=MappingLabelResolver(mapping))
    assert (await manager.get("p", explicit)).label == label


async def test_an_outage_falls_back_with_a_warning_and_the_same_ttl(caplog):
    down, spare = Source(PromptStoreUnavailable("timed out")), Source()
    await PromptManager(down, spare, default_cache_ttl_seconds=60).fetch("p", cache_ttl_seconds=0)
    assert down.fetches == spare.fetches == [("production", 0)]
    assert "timed out" in caplog.text


async def test_a_missing_prompt_does_not_fall_back():
    spare = Source()
    with pytest.raises(PromptNotFound):
        await PromptManager(InMemoryPromptBackend([]), spare).fetch("p")
    assert spare.fetches == []


async def test_a_total_outage_gives_every_reason():
    manager = PromptManager(Source(PromptStoreUnavailable("one")), Source(PromptStoreUnavailable("two")))
    with pytest.raises(PromptStoreUnavailable, match="one; two"):
        await manager.fetch("p")


@pytest.mark.parametrize(("age", "ttl", "cached"), [(1e9, None, True), (0, 0, False), (59, 60, True), (60, 60, False)])
async def test_a_cached_prompt_is_served_while_it_is_younger_than_the_ttl(age, ttl, cached):
    backend = CachingPromptBackend(Source(), clock=iter([0, age]).__next__)
    first = await backend.fetch("p")
    assert (await backend.fetch("p", cache_ttl_seconds=ttl) == first) is cached


async def test_a_retired_prompt_leaves_the_cache():
    source = Source()
    backend = CachingPromptBackend(source)
    await backend.fetch("p")
    source.error = RETIRED
    for ttl in (0, None):
        with pytest.raises(PromptNotFound):
            await backend.fetch("p", cache_ttl_seconds=ttl)


async def test_bad_arguments_are_refused_at_once():
    with pytest.raises(ValueError, match="at least one backend"):
        PromptManager()
    with pytest.raises(ValueError, match="default_cache_ttl_seconds must be 0 or more"):
        PromptManager(Source(), default_cache_ttl_seconds=-1)
    with pytest.raises(ValueError, match="cache_ttl_seconds must be 0 or more"):
        await PromptManager(Source()).fetch("p", cache_ttl_seconds=-1)
    with pytest.raises(ValueError, match="given twice"):
        InMemoryPromptBackend([TextPrompt(name="p", template="a"), TextPrompt(name="p", template="b")])


async def test_a_result_says_when_its_prompt_was_fetched_and_not_when_it_was_rendered():
    fetched = datetime(2020, 1, 2, tzinfo=UTC)
    prompt = TextPrompt(name="p", label="production", version="1", template="Hi", fetched_at=fetched)
    result = PromptManager(Source()).render(prompt, {})
    assert result.fetched_at == fetched < result.rendered_at
