"""The OpenArmature player, and its bindings to implementations."""
