"""Cron expressions, in UTC."""

from datetime import UTC, datetime

from cronsim import CronSim, CronSimError

from rxpulse_ml.errors import InvalidInputError


def next_run(schedule: str) -> datetime:
    try:
        return next(CronSim(schedule, datetime.now(UTC)))
    except (CronSimError, StopIteration, ValueError):
        raise InvalidInputError(
            f'{schedule!r} is not a cron schedule. Daily at 03:00 is "0 3 * * *".'
        ) from None
