"""Whether a service is running on this store."""

import time
from pathlib import Path

from rxpulse_services.core.settings import Settings


def tick_file(settings: Settings) -> Path:
    return settings.data_dir / "last-tick"


def is_ticking(settings: Settings, pulse: Path | None = None) -> bool:
    """Whether a tick ran, or else touched `pulse`, a moment ago."""
    pulse = pulse or tick_file(settings)
    return pulse.exists() and time.time() - pulse.stat().st_mtime < 10 + 3 * settings.tick_seconds
