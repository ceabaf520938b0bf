"""Errors whose message is meant for the user: each names the cause and the remedy."""


class RxPulseError(Exception):
    """The root of every expected failure. Messages never quote review text, so they may be logged."""


class InvalidInputError(RxPulseError):
    """The caller's data or settings cannot be used as given."""


class MissingExtraError(RxPulseError):
    """The work needs libraries that this install lacks."""


class DamagedModelError(RxPulseError):
    """A model's files are missing or do not match its manifest."""

    def __init__(self, name: str, cause: str) -> None:
        super().__init__(f"Model {name} is damaged: {cause}. Import a good copy, or train again.")
        self.cause = cause
