"""Which of a spec's MUSTs a pass covers: its prose, read beside the ledger. This package knows no spec."""
