"""Repairing, identifying, cleaning and splitting text."""
