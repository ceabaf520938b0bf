"""What all cells share: how "nothing" is spelled, and how a bad one is reported."""

_BLANKS = frozenset(
    {"", "-", "–", "—", "?", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "unknown", "\\n"}
)


class BadCellError(ValueError):
    """A cell that cannot be read. Its value is unknown; the rest of its row loads."""


def is_blank(cell: str) -> bool:
    return cell.strip().lower() in _BLANKS


def shown(cell: str) -> str:
    """A cell for a message. One that has slipped may hold review text, so little of it is shown."""
    return repr(cell.strip()[:24])
