"""Settings, errors, logs and other parts that know nothing of reviews."""
