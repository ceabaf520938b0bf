"""Importing, scoring and exporting files."""
