"""What each invariant name means: a package for each capability, whose modules list their bindings in `CLAIMS`."""
