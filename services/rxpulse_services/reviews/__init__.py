"""Stored reviews: their identity, analysis and selection."""
