"""The claims of the suspension fixtures."""
