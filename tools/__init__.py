"""What writes the project's generated files. `python -m tools.generate` runs it all."""
