"""Collecting WebMD reviews: addresses, a polite client, a pure parser and the walk over pages."""
