"""Measuring a recipe: the splits, the scores, the error analysis and the report."""
