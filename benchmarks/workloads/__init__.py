"""What is measured. Each function prepares one `Trial`, and none of the preparation is timed."""
