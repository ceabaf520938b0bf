"""The answers: what a selection of reviews says."""
