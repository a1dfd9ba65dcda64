"""The command line. Each command is the `command` of one module here, which is imported only when it is used."""

from conformkit.cli.group import main

__all__ = ["main"]
