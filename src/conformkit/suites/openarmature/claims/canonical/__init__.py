"""The claims that §5.9 defines, and others that mean the same in every capability."""
