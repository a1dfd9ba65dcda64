"""Rendering is strict, sandboxed and repeatable."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from conformkit.armature.llm import AssistantMessage, SystemMessage, ToolCall, UserMessage
from conformkit.armature.prompts import (
    ChatPrompt,
    InMemoryPromptBackend,
    PromptGroup,
    PromptGroupInvalid,
    PromptManager,
    PromptRenderError,
    TextPrompt,
    current_prompt_group,
    current_prompt_result,
    with_active_prompt,
    with_active_prompt_group,
)

render = PromptManager(InMemoryPromptBackend([])).render

IMAGE = {"type": "image", "source": {"type": "url", "url": "https://example.com/{{ photo }}"}}


def text(template):
    return TextPrompt(name="p", template=template)


def chat(*segments):
    return ChatPrompt(name="p", chat_template=list(segments))


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.text(), st.text())
def test_values_are_put_in_place_byte_for_byte(first, second):
    result = render(text(" {{ a }}|{{ b }}\n"), {"a": first, "b": second})
    assert result.messages == [UserMessage(content=f" {first}|{second}\n")]


def test_a_value_is_never_read_as_a_template():
    assert render(text("{{ a }}"), {"a": "{{ 7 * 7 }} <b>"}).messages[0].content == "{{ 7 * 7 }} <b>"


@pytest.mark.parametrize(
    ("template", "reason"),
    [
        ("{{ day }}", "'day' is undefined"),
        ("{% if day %}x{% endif %}y", "'day' is undefined"),
        ("{{ [day] }}", "'day' is undefined"),
        ("{{ order.total }}", "total"),
        ("{{ order.items }}", "'items' is a function"),
        ("{{ range }}", "is a function"),
        ("ok\n{{ order", "line 2"),
        ("{{ 1 / 0 }}", "division by zero"),
        ("{{ '' }}", "empty"),
        ("{{ order.__class__ }}", "unsafe"),
        ("{{ order.clear() }}", "unsafe"),
        ("{% include 'other.j2' %}", "no loader"),
        ("{{ [1, 2] | random }}", "random"),
        ("{{ lipsum() }}", "'lipsum' is undefined"),
        ("{{ 9 ** (9 ** 9) }}", "too large"),
        ("{{ 'x' * 10 ** 10 }}", "too large"),
        ("{% set n = namespace(v=3) %}{% for _ in range(99) %}{% set n.v = n.v * n.v %}{% endfor %}", "too large"),
        ("{% set r = range(99999) %}{% for _ in r %}{% for _ in r %}{% endfor %}{% endfor %}", "turns of loops"),
        ("{% set n = namespace(v='x') %}{% for _ in range(99) %}{% set n.v = n.v ~ n.v %}{% endfor %}", "builds more"),
        ("{% set line = 'x' * 999999 %}{% for _ in range(99999) %}{{ line }}{% endfor %}", "builds more"),
    ],
)
def test_a_template_that_cannot_render_says_why(template, reason):
    order = {"id": 1}
    with pytest.raises(PromptRenderError, match=reason):
        render(text(template), {"order": order})
    assert order == {"id": 1}


def test_a_render_error_names_the_prompt_and_the_variables_but_not_their_values():
    with pytest.raises(PromptRenderError) as raised:
        render(TextPrompt(name="p", version="3", label="staging", template="{{ day }}"), {"token": "hunter2"})
    error = raised.value
    assert (error.category, error.name, error.version, error.label) == ("prompt_render_error", "p", "3", "staging")
    assert list(error.variables) == ["token"]
    assert "hunter2" not in f"{error!r} {vars(error)}"


def test_a_chat_prompt_renders_segments_blocks_and_history_in_order():
    history = [UserMessage(content="{{ kept }}"), AssistantMessage(content="before")]
    prompt = chat(
        {"role": "system", "content": [{"type": "text", "text": "Be "}, {"type": "text", "text": "{{ tone }}."}]},
        {"placeholder": "history"},
        {"role": "user", "content": [IMAGE | {"detail": "low"}]},
    )
    *start, last = render(prompt, {"tone": "brief", "photo": "a.png"}, placeholders={"history": history}).messages
    assert start == [SystemMessage(content="Be brief."), *history]
    assert (last.content[0].source.url, last.content[0].detail) == ("https://example.com/a.png", "low")


@pytest.mark.parametrize(
    ("segments", "reason"),
    [
        ([{"role": "user", "content": "a"}, {"role": "user", "content": [IMAGE]}], "segment 1: block 0: 'photo'"),
        ([{"role": "assistant", "content": [IMAGE]}], "segment 0: an image block needs the role 'user'"),
        ([{"role": "user", "content": []}], "blocks is empty"),
        ([{"role": "user", "content": [{"source": {"type": "inline", "base64_data": "AA"}}]}], "needs a media_type"),
        ([{"placeholder": "absent"}], "'absent' was not filled"),
        ([{"placeholder": "none"}], "messages is empty"),
        ([{"placeholder": "none"}, {"placeholder": "none"}], "appears 2 times"),
        ([{"placeholder": "none\n"}], "does not match"),
        ([{"placeholder": "junk"}], "segment 0"),
    ],
)
def test_a_chat_prompt_that_cannot_render_names_the_place(segments, reason):
    with pytest.raises(PromptRenderError, match=reason):
        render(chat(*segments), placeholders={"none": [], "junk": [42]})


def test_white_space_is_not_empty():
    assert render(chat({"role": "user", "content": " "})).messages[0].content == " "


def test_templates_that_differ_in_any_part_have_different_hashes_and_versions():
    prompts = [
        text("ab"),
        chat({"role": "user", "content": "ab"}),
        chat({"role": "system", "content": "ab"}),
        chat({"role": "user", "content": "a"}, {"role": "user", "content": "b"}),
        chat({"role": "user", "content": [{"type": "text", "text": "ab"}]}),
        chat({"placeholder": "ab"}),
    ]
    assert len({prompt.template_hash for prompt in prompts}) == len({prompt.version for prompt in prompts}) == 6


def test_the_rendered_hash_covers_tool_calls_but_not_the_order_of_their_arguments():
    def hash_of(arguments):
        call = AssistantMessage(tool_calls=[ToolCall(id="1", name="f", arguments=arguments)])
        return render(chat({"placeholder": "h"}), placeholders={"h": [call]}).rendered_hash

    assert hash_of({"a": 1, "b": 2}) == hash_of({"b": 2, "a": 1}) != hash_of({"a": 1, "b": 3})
    assert hash_of({"a": None}) != hash_of({})


def test_a_group_needs_two_members():
    with pytest.raises(PromptGroupInvalid, match="two or more members, not 1"):
        PromptGroup(group_name="g", members=[render(text("a"))])


def test_the_innermost_prompt_is_active_until_its_block_ends():
    outer, inner = render(text("a")), render(text("b"))
    group = PromptGroup(group_name="g", members=[outer, inner])
    with with_active_prompt_group(group), with_active_prompt(outer):
        with with_active_prompt(inner):
            assert (current_prompt_result(), current_prompt_group()) == (inner, group)
        assert current_prompt_result() is outer
    assert (current_prompt_result(), current_prompt_group()) == (None, None)


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        ("{% for n in [3, 1] | sort %}{{ n }}/{{ loop.length }}{{ '.' if loop.last }}{% endfor %}", "1/23/2."),
        ("{% for n in [] %}{% else %}none{% endfor %}", "none"),
        ("{% for n in [[[]], []] recursive %}({{ loop(n) }}){% endfor %}", "(())()"),
        ("{% filter upper | trim %} a {% endfilter %}{% set b | upper %}b{% endset %}{{ b ~ 7 % 4 }}", "AB3"),
        ("{% macro m(function) %}{{ function }}{% endmacro %}{{ m(function=day | default('x')) }}", "x"),
    ],
)
def test_metering_leaves_the_language_as_it_is(template, expected):
    assert render(text(template), {}).messages[0].content == expected
