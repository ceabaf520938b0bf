"""The readers of this install. Each imports its heavy parts only when it reads."""

from rxpulse_services.readers import story
from rxpulse_services.readers.base import Reader

READERS: list[Reader] = [story.READER]
