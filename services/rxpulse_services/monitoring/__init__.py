"""Prometheus metrics that are the same whichever process is asked."""
