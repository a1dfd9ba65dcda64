"""The OpenArmature runtime. Each capability is a package of its own, imported only when used."""
