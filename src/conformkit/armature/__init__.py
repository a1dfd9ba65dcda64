"""The OpenArmature runtime (spec v0.109.0). Each capability is a package of its own, imported only when used."""
