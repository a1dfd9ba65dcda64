"""Prompts kept as files."""

import json

import pytest

from conformkit.armature.prompts import FilesystemPromptBackend, PromptManager, PromptNotFound, PromptStoreUnavailable


@pytest.fixture
def root(tmp_path):
    root = tmp_path / "prompts"
    (root / "production").mkdir(parents=True)
    (root / "production/greet.j2").write_text("Hello,\n{{ user }}!")
    return root


async def test_an_edit_is_seen_at_once_under_a_new_version(root):
    backend = FilesystemPromptBackend(root)
    before = await backend.fetch("greet")
    (root / "production/greet.j2").write_text("Hi")
    after = await backend.fetch("greet")
    assert (after.template, after.sampling, after.token_budget) == ("Hi", None, None)
    assert after.version != before.version


async def test_a_file_saved_on_windows_is_the_same_prompt(root):
    (root / "production/other.j2").write_bytes(b"\xef\xbb\xbfHello,\r\n{{ user }}!")
    backend = FilesystemPromptBackend(root)
    assert (await backend.fetch("other")).template_hash == (await backend.fetch("greet")).template_hash


async def test_the_flat_layout_serves_a_chat_prompt_from_a_subfolder_under_any_label(root):
    (root / "support").mkdir()
    (root / "support/triage.chat.json").write_text('[{"role": "system", "content": "Be {{ tone }}."}]')
    result = await PromptManager(FilesystemPromptBackend(root, layout="flat")).get(
        "support/triage", "b", {"tone": "kind"}
    )
    assert (result.label, result.messages[0].role, result.messages[0].content) == ("b", "system", "Be kind.")


async def test_a_sidecar_wins_over_the_unified_file(root):
    backend = FilesystemPromptBackend(root)
    (root / "prompt_configs.json").write_text('{"greet": {"seed": 1}}')
    assert (await backend.fetch("greet")).sampling.seed == 1
    config = {"temperature": 0.5, "top_k": 4, "extras": {"min_p": 0.1}, "token_budget": {"input_max_tokens": 9, "x": 1}}
    (root / "production/greet.config.json").write_text(json.dumps(config))
    prompt = await backend.fetch("greet")
    assert (prompt.sampling.seed, prompt.sampling.temperature) == (None, 0.5)
    assert prompt.sampling.extras == {"top_k": 4, "min_p": 0.1}
    assert prompt.token_budget.model_dump() == {"input_max_tokens": 9, "total_max_tokens": None}


@pytest.mark.parametrize("budget", [{"input_max_tokens": -1}, {"total_max_tokens": 1.5}, "lots"])
async def test_a_malformed_budget_is_dropped_with_a_warning(root, budget, caplog):
    (root / "production/greet.config.json").write_text(json.dumps({"seed": 1, "token_budget": budget}))
    prompt = await FilesystemPromptBackend(root).fetch("greet")
    assert (prompt.sampling.seed, prompt.token_budget) == (1, None)
    assert "token_budget of prompt 'greet'" in caplog.text


@pytest.mark.parametrize(
    ("file", "content", "reason"),
    [
        ("production/greet.j2", "Héllo".encode("utf-16"), "can't decode"),
        ("production/greet.config.json", b'{"seed": 1,}', "line 1"),
        ("production/greet.config.json", b'{"seed": "high"}', "seed"),
        ("prompt_configs.json", b"[]", "expected a JSON object"),
    ],
)
async def test_an_unreadable_file_is_named(root, file, content, reason):
    (root / file).write_bytes(content)
    with pytest.raises(PromptStoreUnavailable, match=reason) as raised:
        await FilesystemPromptBackend(root).fetch("greet")
    assert str(raised.value).startswith(f"{root / file}: ")


async def test_a_missing_file_is_not_found_but_a_missing_folder_is_an_outage(root):
    with pytest.raises(PromptNotFound):
        await FilesystemPromptBackend(root).fetch("greet", "staging")
    with pytest.raises(PromptStoreUnavailable):
        await FilesystemPromptBackend(root / "unmounted").fetch("greet")


@pytest.mark.parametrize(
    ("name", "label"),
    [
        ("../../outside", "production"),
        ("..\\..\\outside", "production"),
        ("outside", ".."),
        ("{parent}/outside", "production"),
        ("outside", "{parent}"),
        ("../production/greet", "production"),
        ("C:outside", "production"),
        ("greet\0", "production"),
        ("", "production"),
    ],
)
async def test_a_name_or_label_cannot_leave_its_folder(root, name, label):
    (root.parent / "outside.j2").write_text("private")
    with pytest.raises(PromptNotFound, match="not a plain path"):
        await FilesystemPromptBackend(root).fetch(name.format(parent=root.parent), label.format(parent=root.parent))


async def test_a_link_is_followed_only_within_the_root(root):
    (root.parent / "outside.j2").write_text("private")
    (root / "production/leak.j2").symlink_to(root.parent / "outside.j2")
    (root / "latest").symlink_to(root / "production")
    backend = FilesystemPromptBackend(root)
    assert (await backend.fetch("greet", "latest")).template.startswith("Hello")
    with pytest.raises(PromptStoreUnavailable, match="outside the prompts folder"):
        await backend.fetch("leak")
