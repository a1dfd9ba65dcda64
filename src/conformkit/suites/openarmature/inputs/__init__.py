"""The directives that say what to build and do. Each module lists its own in `DIRECTIVES`."""
