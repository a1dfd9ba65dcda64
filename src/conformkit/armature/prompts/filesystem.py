"""Prompts kept as files, with the sidecar conventions of prompt-management §5."""

import asyncio
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath
from typing import Any, Literal

from conformkit.armature.llm.config import RuntimeConfig
from conformkit.armature.prompts.backends import reject_negative_ttl
from conformkit.armature.prompts.errors import PromptNotFound, PromptStoreUnavailable
from conformkit.armature.prompts.prompt import DEFAULT_LABEL, ChatPrompt, Prompt, TextPrompt

_UNIFIED_CONFIG = "prompt_configs.json"


class FilesystemPromptBackend:
    """Reads `<root>/<label>/<name>.j2`, or `<name>.chat.json` for a chat prompt, on every fetch.

    The flat layout has no label folders. Sampling and the token budget come from `<name>.config.json` beside the
    template, else from the prompt's entry in `<root>/prompt_configs.json`. Nothing outside the root is read.
    """

    def __init__(self, root: str | os.PathLike[str], *, layout: Literal["per-label", "flat"] = "per-label") -> None:
        if layout not in ("per-label", "flat"):
            raise ValueError(f"layout must be 'per-label' or 'flat', not {layout!r}")
        self._root = Path(root).absolute()
        self._flat = layout == "flat"

    async def fetch(self, name: str, label: str = DEFAULT_LABEL, *, cache_ttl_seconds: int | None = None) -> Prompt:
        """Read the prompt's files. Raises `PromptNotFound`, or `PromptStoreUnavailable` if they cannot be read."""
        reject_negative_ttl(cache_ttl_seconds)
        return await asyncio.to_thread(self._load, name, label)

    def _load(self, name: str, label: str) -> Prompt:
        stem = name if self._flat else f"{label}/{name}"
        if not stays_inside(stem):
            raise PromptNotFound(f"{stem!r} is not a plain path below {self._root}", name=name, label=label)
        with self._blaming(f"{stem}.j2") as path:
            if (text := self._read(path)) is not None:
                return TextPrompt(template=text, **self._fields(name, label, stem, path))
        with self._blaming(f"{stem}.chat.json") as path:
            if (text := self._read(path)) is not None:
                return ChatPrompt(chat_template=json.loads(text), **self._fields(name, label, stem, path))
        # A missing root is an outage, such as a volume that is not mounted, and not a retired prompt (§9).
        if not self._root.is_dir():
            raise PromptStoreUnavailable(f"{self._root}: there is no such folder")
        raise PromptNotFound(f"{self._root} holds neither {stem}.j2 nor {stem}.chat.json", name=name, label=label)

    def _fields(self, name: str, label: str, stem: str, path: Path) -> dict[str, Any]:
        return {"name": name, "label": label, "metadata": {"path": str(path)}, **self._config(name, stem)}

    def _config(self, name: str, stem: str) -> dict[str, Any]:
        with self._blaming(f"{stem}.config.json") as path:
            if (text := self._read(path)) is not None:
                return _parse_config(json.loads(text))
        with self._blaming(_UNIFIED_CONFIG) as path:
            text = self._read(path)
            return {} if text is None else _parse_config(_as_object(json.loads(text)).get(name, {}))

    def _read(self, path: Path) -> str | None:
        if not path.resolve().is_relative_to(self._root.resolve()):
            raise ValueError("it links to a place outside the prompts folder")
        try:
            return path.read_text(encoding="utf-8-sig")
        except (FileNotFoundError, NotADirectoryError):
            return None

    @contextmanager
    def _blaming(self, relative: str) -> Iterator[Path]:
        """Give a file's path, and report whatever goes wrong in the block as that file's fault."""
        path = self._root / relative
        try:
            yield path
        except (OSError, ValueError, RuntimeError) as error:  # RuntimeError: a loop of links, or JSON nested too deep.
            raise PromptStoreUnavailable(f"{path}: {error}") from error


def stays_inside(relative: str) -> bool:
    """Whether the path only descends, by the rules of Windows as well as those of POSIX."""
    parts = relative.replace("\\", "/").split("/")
    return "\0" not in relative and all(
        part not in ("", ".", "..") and not PureWindowsPath(part).drive for part in parts
    )


def _as_object(value: object) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError(f"expected a JSON object, not {type(value).__name__}")
    return value


def _parse_config(value: object) -> dict[str, Any]:
    settings = dict(_as_object(value))
    budget = settings.pop("token_budget", None)
    return {"sampling": RuntimeConfig.model_validate(settings) if settings else None, "token_budget": budget}
