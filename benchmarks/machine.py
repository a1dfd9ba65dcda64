"""What the figures were measured on."""

import os
import platform
import re
import sqlite3
from importlib.metadata import version
from pathlib import Path

_PACKAGES = ("pydantic", "openarmature", "langgraph", "langgraph-checkpoint-postgres", "apache-burr", "zen-engine")


def describe_machine() -> str:
    hardware = f"{_processor()}, {os.cpu_count()} cores, {platform.system()} {platform.machine()}"
    packages = ", ".join(f"`{name}` {version(name)}" for name in _PACKAGES)
    return f"{hardware}. Python {platform.python_version()}, SQLite {sqlite3.sqlite_version},\n{packages}."


def _processor() -> str:
    """On Linux, `platform.processor` gives at most the architecture."""
    details = Path("/proc/cpuinfo")
    named = re.search(r"^model name\s*: (.+)$", details.read_text(), re.MULTILINE) if details.exists() else None
    return named[1] if named else platform.processor()
