"""What the player does for each directive. Each module adds its entries to `tables` when it is imported."""
