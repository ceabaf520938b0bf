"""The readers of this install. Each imports its heavy parts only when it reads."""

from rxpulse_services.readers import story
from rxpulse_services.readers.base import Kind, Reader

READERS: list[Reader] = [story.READER]


def kinds() -> dict[str, Kind]:
    return {kind.name: kind for reader in READERS for kind in reader.kinds}
