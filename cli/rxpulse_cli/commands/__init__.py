"""One module for each feature, named as in the services."""
