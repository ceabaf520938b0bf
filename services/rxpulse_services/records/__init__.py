"""A review as it arrives, and reading it from a table."""
