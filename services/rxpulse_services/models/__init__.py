"""The model registry, and training, classifying and scoring with it."""
