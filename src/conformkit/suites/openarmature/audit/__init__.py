"""The audit of an OpenArmature case's checks: mutants of its assertions, and witnesses of its claims."""
