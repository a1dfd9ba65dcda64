"""The stdio protocol, by which a program in any language is a driver. `docs/drivers.md` is its guide."""

__all__: list[str] = []
