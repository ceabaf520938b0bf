"""The model registry, and classifying with its versions."""
