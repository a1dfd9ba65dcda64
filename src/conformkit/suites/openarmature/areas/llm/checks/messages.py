"""The rules of llm-provider §3 that one message can break by itself, and that its type may therefore enforce."""

from conformkit.runner.driver import Json

_BLOCKS = {"user": ("text", "image"), "assistant": ("text", "thinking", "redacted_thinking")}
_MEDIA_TYPES = ("image/png", "image/jpeg", "image/webp")


def is_well_formed(message: Json) -> bool:
    """Whether every implementation must be able to build this message, as a fixture writes it."""
    role, content = message["role"], message.get("content", "text" if "content_repeat" in message else None)
    calls = message.get("tool_calls")
    if (message.get("tool_call_id") is not None) != (role == "tool") or (calls is not None and role != "assistant"):
        return False
    if calls and len({call["id"] for call in calls}) < len(calls):
        return False
    if isinstance(content, list):
        return bool(content) and all(block["type"] in _BLOCKS.get(role, ()) and _is_whole(block) for block in content)
    return isinstance(content, str) if role == "tool" else bool(content or calls)


def _is_whole(block: Json) -> bool:
    if block["type"] != "image":
        return bool(block.get("data" if block["type"] == "redacted_thinking" else "text"))
    source = block.get("source") or {}
    inline = source.get("base64_data") or source.get("base64_data_synthetic")
    if block.get("detail") not in (None, "auto", "low", "high") or (inline and source.get("url")):
        return False
    if source.get("type") == "inline":
        return bool(inline) and block.get("media_type") in _MEDIA_TYPES
    return source.get("type") == "url" and bool(source.get("url"))
