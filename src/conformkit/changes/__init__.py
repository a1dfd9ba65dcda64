"""What changed between two revisions of a suite. This package knows no spec."""
