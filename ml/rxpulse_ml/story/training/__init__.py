"""How the reader is trained and scored: `python -m rxpulse_ml.story.training`."""
