"""The project's own suite, which runs when no path is given."""

from pathlib import Path

BUILTIN = Path(__file__).parent


def is_builtin(path: Path) -> bool:
    """Whether a file or folder is part of the built-in suite."""
    return path.resolve().is_relative_to(BUILTIN.resolve())
