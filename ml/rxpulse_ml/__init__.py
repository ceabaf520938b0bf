"""Text, models and their evaluation. No database and no HTTP, so it works from a notebook."""
