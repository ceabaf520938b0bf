"""Training a recipe into a model folder, and measuring it."""
