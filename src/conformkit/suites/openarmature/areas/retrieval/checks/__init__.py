"""The assertions and claims of this area, by topic."""
