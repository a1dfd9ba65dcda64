"""Results, drawn for people and for machines."""
