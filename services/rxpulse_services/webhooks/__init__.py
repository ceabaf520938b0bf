"""Telling other systems of alerts and ended jobs."""
