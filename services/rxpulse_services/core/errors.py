"""The failures of the service, beside those in `rxpulse_ml.errors`."""

from collections.abc import Collection, Sequence
from difflib import get_close_matches

from rxpulse_ml.errors import RxPulseError


class NotFoundError(RxPulseError):
    def __init__(self, message: str, suggestions: Sequence[str] = ()) -> None:
        super().__init__(f"{message} Did you mean: {', '.join(suggestions)}?" if suggestions else message)
        self.suggestions = list(suggestions)

    @classmethod
    def among(cls, message: str, wanted: str, known: Collection[str]) -> "NotFoundError":
        """With the known names that resemble or contain the wanted one."""
        close = [
            *get_close_matches(wanted, known, 5, 0.7),
            *sorted(n for n in known if wanted and wanted in n),
        ]
        return cls(message, list(dict.fromkeys(close))[:5])


class ConflictError(RxPulseError):
    """The request is well formed, but the present state forbids it."""


class ForbiddenError(RxPulseError):
    """The caller's key does not allow this."""


class BusyError(RxPulseError):
    """Too much work is waiting already."""


class StorageError(RxPulseError):
    """The bucket cannot be reached, or refuses us."""


class ScrapeError(RxPulseError):
    """WebMD refused us or answered with something that cannot be read."""


class BlockedError(ScrapeError):
    """WebMD refuses this client, so asking for other pages would be both useless and rude."""
