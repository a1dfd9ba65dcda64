"""`python -m conformkit`."""

from conformkit.cli import main

main(prog_name="conformkit")
