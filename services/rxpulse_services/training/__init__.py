"""Training and evaluating on the stored reviews."""
