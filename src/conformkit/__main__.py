"""The `conformkit` program, and `python -m conformkit`."""

import sys


def main() -> None:
    """Run the command line. It is imported here, so that Ctrl-C is answered alike from the first moment on."""
    try:
        from conformkit import cli

        cli.main(prog_name="conformkit")
    except KeyboardInterrupt:
        print("conformkit: interrupted", file=sys.stderr)
        sys.exit(130)


if __name__ == "__main__":
    main()
