"""The work of RxPulse. The API, the workers and the CLI only translate to and from these functions."""

__version__ = "0.1.0"
