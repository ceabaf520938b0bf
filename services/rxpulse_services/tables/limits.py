"""What a file may hold. Each limit lies far above real use, and its refusal names it."""

from rxpulse_ml.errors import InvalidInputError

MAX_COLUMNS = 1000
MAX_ROW_LENGTH = 2**20
MAX_DEPTH = 64
MAX_VALUES = 100_000  # in one record

# Counted as bytes against what a file may unpack to, or millions of empty ones would be free.
ROW_COST = 64
VALUE_COST = 32


class TooLargeError(InvalidInputError):
    """A file is past a limit."""


def too_large(cause: str, remedy: str = "Export a plain table of the reviews.") -> TooLargeError:
    return TooLargeError(f"The file is too large: {cause}. {remedy}")


def too_long(what: str) -> TooLargeError:
    return too_large(f"{what} is longer than {MAX_ROW_LENGTH >> 20} MB")


def too_deep() -> TooLargeError:
    return too_large(f"it is nested more than {MAX_DEPTH} levels deep")


def too_many_values() -> TooLargeError:
    return too_large(f"a record holds more than {MAX_VALUES:,} values")


def check_columns(count: int) -> None:
    if count > MAX_COLUMNS:
        raise too_large(f"it has more than {MAX_COLUMNS:,} columns", "Remove those that are not needed.")
