"""Numbers, times and values as a page words them."""

from datetime import datetime

from rxpulse_services.brief.wording import counted, hundredths
from rxpulse_services.db.tables.base import now
from rxpulse_services.records.vocabulary import KEPT_PREFIX


def words(name: object) -> str:
    return str(name).removeprefix(KEPT_PREFIX).replace("_", " ")


def percent(share: float | None, digits: int = 0) -> str:
    """Only none is 0%, and only all is 100%."""
    if share is None:
        return "–"
    return f"{share:.{digits}%}" if digits and 0.01 < share < 0.99 else f"{hundredths(share)}%"


def points(difference: float, digits: int = 0) -> str:
    shown = f"{100 * difference:+.{digits}f}"
    return shown.replace("-", "−") if float(shown) else shown[1:]


def ago(moment: datetime) -> str:
    seconds = (now() - moment).total_seconds()
    for size, unit in ((86_400, "day"), (3600, "hour"), (60, "minute")):
        if count := int(abs(seconds) // size):
            return f"{counted(count, unit)} ago" if seconds > 0 else f"in {counted(count, unit)}"
    return "just now" if seconds > 0 else "in a moment"
