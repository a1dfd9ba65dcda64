"""Conformkit's speed against its peers, and its growth. `docs/performance.md` has the method and the figures."""
