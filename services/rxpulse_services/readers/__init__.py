"""Readers turn reviews into findings. Each is one file here, and one entry in `catalog`."""
