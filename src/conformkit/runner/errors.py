"""The error that stops a command, as opposed to one case."""


class CannotRun(Exception):
    """Nothing could run: a missing path, no case found, a driver that does not start. The exit status is 2."""
