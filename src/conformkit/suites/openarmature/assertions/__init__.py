"""The directives that say what must be observed. Each module lists its own in `DIRECTIVES`."""
