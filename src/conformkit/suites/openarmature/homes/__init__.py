"""Where a directive is defined: in §5 of the adapter spec, or in a harness note of its directory."""
