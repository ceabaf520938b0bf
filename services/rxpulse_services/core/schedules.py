"""Cron expressions, in UTC."""

from contextlib import suppress
from datetime import UTC, datetime

from cronsim import CronSim, CronSimError

from rxpulse_ml.errors import InvalidInputError

_NAMED = {"hourly": "0 * * * *", "daily": "0 0 * * *", "weekly": "0 0 * * 0", "monthly": "0 0 1 * *"}


def next_run(schedule: str) -> datetime:
    expression = _NAMED.get(schedule.strip().lower().removeprefix("@"), schedule)
    # A sixth field is seconds to some programs and the year to others.
    if len(expression.split()) == 5:
        with suppress(CronSimError, StopIteration, ValueError):
            return next(CronSim(expression, datetime.now(UTC)))
    raise InvalidInputError(
        f"{schedule!r} is not a cron schedule. Give five fields (minute, hour, day, month, weekday), "
        f'such as "0 3 * * *" for 03:00 each day, or one of: {", ".join(_NAMED)}.'
    )
