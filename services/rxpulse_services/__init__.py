"""The work of RxPulse. The API, the workers and the CLI only translate to and from these functions."""

import rxpulse_ml  # noqa: F401 - which turns the libraries' telemetry off

__version__ = "0.2.0"
