"""TOML files: reading any, and writing flat tables, which the standard library does not."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from conformkit.runner.errors import CannotRun
from conformkit.runner.storage import read_file


def read(path: Path) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(read_file(path).decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise CannotRun(f"{path}: not UTF-8 text (at byte {error.start}). Save it as UTF-8, as TOML asks.") from None
    except (ValueError, RecursionError) as error:
        raise CannotRun(f"{path}: not valid TOML: {error}") from None


def pairs(table: Mapping[str, object]) -> str:
    """A line for each key that has a value. JSON's strings, numbers and lists are TOML's too, once DEL is escaped."""
    lines = (f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in table.items() if value)
    return "".join(lines).replace("\x7f", "\\u007f")
