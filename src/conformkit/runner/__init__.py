"""What every spec shares: cases, drivers, verdicts and scheduling."""
